#include "src/base/dynamic.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, WHEEL_HASH_DIGITS = 8, VERSION_INDEX_MASK = 0x7fff };

static bool segment_holds(const struct dl_phdr_info *module, Elf64_Word permission, uintptr_t address, size_t size) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t offset = address - module->dlpi_addr - segment->p_vaddr;
        bool permits = segment->p_type == PT_LOAD && (segment->p_flags & permission);
        if (permits && offset < segment->p_memsz && size <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

bool dynamic_holds(const struct dl_phdr_info *module, uintptr_t address, size_t size) {
    return segment_holds(module, PF_R, address, size);
}

static const Elf64_Phdr *segment_of(const struct dl_phdr_info *module, Elf64_Word type) {
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == type)
            return &module->dlpi_phdr[i];
    return NULL;
}

static const Elf64_Dyn *entry_from(const Elf64_Dyn *entry, Elf64_Sxword tag) {
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry : NULL;
}

static const Elf64_Dyn *entry_of(const struct dl_phdr_info *module, Elf64_Sxword tag) {
    const Elf64_Phdr *segment = segment_of(module, PT_DYNAMIC);
    return segment ? entry_from((const Elf64_Dyn *)(module->dlpi_addr + segment->p_vaddr), tag) : NULL;
}

static size_t value_of(const struct dl_phdr_info *module, Elf64_Sxword tag) {
    const Elf64_Dyn *entry = entry_of(module, tag);
    return entry ? entry->d_un.d_val : 0;
}

/* The loader adds the bias to some of these addresses, unless the dynamic section is read-only. */
static const void *table_of(const struct dl_phdr_info *module, Elf64_Sxword tag) {
    const Elf64_Dyn *entry = entry_of(module, tag);
    if (!entry)
        return NULL;
    uintptr_t address = entry->d_un.d_ptr;
    if (!dynamic_holds(module, address, 1))
        address += module->dlpi_addr;
    return dynamic_holds(module, address, 1) ? (const void *)address : NULL;
}

/* The version tables are lists, linked by offsets in which 0 is the end. */
static const void *follow(const void *from, Elf64_Word offset) {
    return offset ? (const char *)from + offset : NULL;
}

const char *dynamic_soname(const struct dl_phdr_info *module) {
    const Elf64_Dyn *soname = entry_of(module, DT_SONAME);
    const char *strings = table_of(module, DT_STRTAB);
    return soname && strings ? strings + soname->d_un.d_val : NULL;
}

static bool ends_with_hash(const char *name, size_t length) {
    if (length <= WHEEL_HASH_DIGITS + 1)
        return false;
    const char *digits = name + length - WHEEL_HASH_DIGITS;
    return (digits[-1] == '-' || digits[-1] == '.') && strspn(digits, "0123456789abcdef") == WHEEL_HASH_DIGITS;
}

struct library_name library_name_of(const char *soname) {
    struct library_name name = {""};
    const char *ending = strstr(soname, ".so");
    while (ending && ending[3] != '\0' && ending[3] != '.')
        ending = strstr(ending + 1, ".so");
    size_t length = ending ? (size_t)(ending - soname) : strlen(soname);
    while (ends_with_hash(soname, length))
        length -= WHEEL_HASH_DIGITS + 1;
    memcpy(name.text, soname, length < sizeof name.text ? length : sizeof name.text - 1);
    return name;
}

bool library_name_is(const char *soname, const char *name) {
    return soname && strcmp(library_name_of(soname).text, name) == 0;
}

bool dynamic_needs_library(const struct dl_phdr_info *module, const char *name) {
    const char *strings = table_of(module, DT_STRTAB);
    for (const Elf64_Dyn *need = entry_of(module, DT_NEEDED); strings && need; need = entry_from(need + 1, DT_NEEDED))
        if (library_name_is(strings + need->d_un.d_val, name))
            return true;
    return false;
}

bool dynamic_has_version_named(const struct dl_phdr_info *module, const char *name) {
    const char *strings = table_of(module, DT_STRTAB);
    const Elf64_Verdef *version = table_of(module, DT_VERDEF);
    for (; strings && version; version = follow(version, version->vd_next)) {
        const Elf64_Verdaux *named = follow(version, version->vd_aux);
        bool is_given_to_symbols = named && !(version->vd_flags & VER_FLG_BASE);
        if (is_given_to_symbols && library_name_is(strings + named->vda_name, name))
            return true;
    }
    return false;
}

/* Imports come before the first symbol in the GNU hash table. GNU ld does not give that index when the table is empty,
 * but it puts the strings right after the symbols. */
static size_t import_limit(const struct dl_phdr_info *module, const Elf64_Sym *symbols, const char *strings) {
    const uint32_t *gnu_hash = table_of(module, DT_GNU_HASH);
    if (gnu_hash && gnu_hash[1] > 1)
        return gnu_hash[1];
    const uint32_t *hash = table_of(module, DT_HASH);
    if (hash)
        return hash[1];
    bool has_one_bucket = gnu_hash && gnu_hash[0] == 1 && gnu_hash[2] == 1;
    bool is_empty = has_one_bucket && gnu_hash[4] == 0 && gnu_hash[5] == 0;
    uintptr_t gap = (uintptr_t)strings - (uintptr_t)symbols;
    return is_empty && dynamic_holds(module, (uintptr_t)symbols, gap) ? gap / sizeof *symbols : 0;
}

void dynamic_each_import(const struct dl_phdr_info *module, void (*visit)(const char *name, void *context),
                         void *context) {
    const Elf64_Sym *symbols = table_of(module, DT_SYMTAB);
    const char *strings = table_of(module, DT_STRTAB);
    size_t strings_size = value_of(module, DT_STRSZ);
    size_t limit = symbols && strings ? import_limit(module, symbols, strings) : 0;
    for (size_t i = 1; i < limit; i++)
        if (symbols[i].st_shndx == SHN_UNDEF && symbols[i].st_name < strings_size)
            visit(strings + symbols[i].st_name, context);
}

static const char *version_needed(const Elf64_Verneed *library, unsigned index, const char *strings) {
    for (; library; library = follow(library, library->vn_next))
        for (const Elf64_Vernaux *need = follow(library, library->vn_aux); need; need = follow(need, need->vna_next))
            if ((need->vna_other & VERSION_INDEX_MASK) == (index & VERSION_INDEX_MASK))
                return strings + need->vna_name;
    return NULL;
}

static bool stores_symbol_address(const Elf64_Rela *relocation) {
    Elf64_Xword type = ELF64_R_TYPE(relocation->r_info);
    bool is_address = type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
    return is_address && relocation->r_addend == 0 && relocation->r_offset % sizeof(void *) == 0;
}

static bool each_binding_in(const struct dl_phdr_info *module, const Elf64_Rela *relocations, size_t bytes,
                            bool (*visit)(const struct binding *, void *context), void *context) {
    const Elf64_Sym *symbols = table_of(module, DT_SYMTAB);
    const char *strings = table_of(module, DT_STRTAB);
    const Elf64_Versym *versions = table_of(module, DT_VERSYM);
    const Elf64_Verneed *needs = table_of(module, DT_VERNEED);
    if (!relocations || !symbols || !strings)
        return false;
    for (const Elf64_Rela *at = relocations; at < relocations + bytes / sizeof *at; at++) {
        if (!stores_symbol_address(at))
            continue;
        size_t index = ELF64_R_SYM(at->r_info);
        struct binding binding = {
            strings + symbols[index].st_name, versions ? version_needed(needs, versions[index], strings) : NULL,
            (void **)(module->dlpi_addr + at->r_offset), ELF64_R_TYPE(at->r_info) == R_X86_64_JUMP_SLOT};
        if (visit(&binding, context))
            return true;
    }
    return false;
}

bool dynamic_each_binding(const struct dl_phdr_info *module, bool (*visit)(const struct binding *, void *context),
                          void *context) {
    return each_binding_in(module, table_of(module, DT_JMPREL), value_of(module, DT_PLTRELSZ), visit, context) ||
           each_binding_in(module, table_of(module, DT_RELA), value_of(module, DT_RELASZ), visit, context);
}

/* The loader rounds both ends of the range down. */
static bool was_made_read_only(const struct dl_phdr_info *module, uintptr_t page) {
    const Elf64_Phdr *range = segment_of(module, PT_GNU_RELRO);
    uintptr_t start = range ? module->dlpi_addr + range->p_vaddr : 0;
    return range && page >= start / PAGE_BYTES && page < (start + range->p_memsz) / PAGE_BYTES;
}

void dynamic_rebind(const struct dl_phdr_info *module, void **slot, void *target) {
    uintptr_t page = (uintptr_t)slot / PAGE_BYTES;
    bool is_read_only = was_made_read_only(module, page);
    if (!segment_holds(module, PF_W, (uintptr_t)slot, sizeof *slot))
        return;
    if (is_read_only && mprotect((void *)(page * PAGE_BYTES), PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n(slot, target, __ATOMIC_RELEASE);
    if (is_read_only)
        mprotect((void *)(page * PAGE_BYTES), PAGE_BYTES, PROT_READ);
}
