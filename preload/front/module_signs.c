#include "preload/front/module_signs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* A static runtime brings all of these imports with it, stripped or not, and little else needs more than a few. Some
 * may be missing, since a sanitizer or a plain reference can turn an import into a definition. */
static const char *const runtime_imports[] = {
    "dlmopen",    "dlvsym", "get_nprocs", "gnu_get_libc_version", "mkfifo", "nftw", "pthread_rwlock_timedwrlock",
    "shm_unlink", "shmget",
};

enum { RUNTIME_IMPORTS_NEEDED = 5, SEARCH_STEP = 256 << 10 };

/* NVIDIA's other libraries have the same imports. Only the runtime also has this text, from cudaGetErrorString. */
static const char runtime_text[] = "driver shutting down";

struct dynamic {
    const Elf64_Sym *symbols;
    size_t import_limit; /* no import has an index as high */
    const char *strings;
    const char *soname;
};

struct imports {
    unsigned like_runtime;
    bool calls_cuda;
    bool registers_device_code;
};

struct sections {
    bool readable;
    bool has_fatbin;
    Elf64_Shdr rodata;
};

static bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool module_signs_holds(const struct dl_phdr_info *module, uintptr_t address, size_t size) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t offset = address - module->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) && offset < segment->p_memsz &&
            size <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

const char *module_signs_file(const struct dl_phdr_info *module) {
    if (module->dlpi_name[0])
        return module->dlpi_name;
    bool run_through_loader = getauxval(AT_BASE) == 0;
    return run_through_loader ? program_invocation_name : "/proc/self/exe";
}

static const Elf64_Dyn *dynamic_entry(const struct dl_phdr_info *module, Elf64_Sxword tag) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = (const Elf64_Dyn *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry;
    }
    return NULL;
}

/* The loader adds the bias to these addresses, unless the dynamic section is read-only. */
static const void *dynamic_table(const struct dl_phdr_info *module, Elf64_Sxword tag) {
    const Elf64_Dyn *entry = dynamic_entry(module, tag);
    if (!entry)
        return NULL;
    uintptr_t address = entry->d_un.d_ptr;
    if (!module_signs_holds(module, address, 1))
        address += module->dlpi_addr;
    return module_signs_holds(module, address, 1) ? (const void *)address : NULL;
}

/* Imports come before the first symbol in the GNU hash table. GNU ld does not give that index when the table is empty,
 * but it puts the strings right after the symbols. */
static size_t import_limit(const struct dl_phdr_info *module, const struct dynamic *dynamic) {
    const uint32_t *gnu_hash = dynamic_table(module, DT_GNU_HASH);
    if (gnu_hash && gnu_hash[1] > 1)
        return gnu_hash[1];
    const uint32_t *hash = dynamic_table(module, DT_HASH);
    if (hash)
        return hash[1];
    bool is_empty = gnu_hash && gnu_hash[0] == 1 && gnu_hash[2] == 1 && gnu_hash[4] == 0 && gnu_hash[5] == 0;
    uintptr_t gap = (uintptr_t)dynamic->strings - (uintptr_t)dynamic->symbols;
    return is_empty && module_signs_holds(module, (uintptr_t)dynamic->symbols, gap) ? gap / sizeof(Elf64_Sym) : 0;
}

static struct dynamic dynamic_read(const struct dl_phdr_info *module) {
    struct dynamic dynamic = {
        .symbols = dynamic_table(module, DT_SYMTAB),
        .strings = dynamic_table(module, DT_STRTAB),
        .soname = basename(module->dlpi_name),
    };
    if (!dynamic.symbols || !dynamic.strings)
        return dynamic;
    const Elf64_Dyn *soname = dynamic_entry(module, DT_SONAME);
    if (soname)
        dynamic.soname = dynamic.strings + soname->d_un.d_val;
    dynamic.import_limit = import_limit(module, &dynamic);
    return dynamic;
}

static void imports_note(struct imports *imports, const char *name) {
    if (name[0] == '_') {
        imports->registers_device_code |= name[1] == '_' && starts_with(name, "__cudaRegister");
    } else if (name[0] == 'c' && name[1] == 'u') {
        imports->calls_cuda |= starts_with(name, "cuda") || (name[2] >= 'A' && name[2] <= 'Z');
    } else {
        for (size_t i = 0; i < sizeof runtime_imports / sizeof *runtime_imports; i++)
            imports->like_runtime += name[0] == runtime_imports[i][0] && strcmp(name, runtime_imports[i]) == 0;
    }
}

static struct imports imports_read(const struct dl_phdr_info *module, const struct dynamic *dynamic) {
    struct imports imports = {0};
    const Elf64_Dyn *strings_size = dynamic_entry(module, DT_STRSZ);
    for (size_t i = 1; strings_size && i < dynamic->import_limit; i++) {
        const Elf64_Sym *symbol = &dynamic->symbols[i];
        if (symbol->st_shndx == SHN_UNDEF && symbol->st_name < strings_size->d_un.d_val)
            imports_note(&imports, dynamic->strings + symbol->st_name);
    }
    return imports;
}

static bool read_at(int file, void *out, size_t size, uint64_t offset) {
    return pread(file, out, size, (off_t)offset) == (ssize_t)size;
}

static struct sections sections_parse(int file) {
    struct sections sections = {0};
    Elf64_Ehdr header;
    Elf64_Shdr names;
    Elf64_Shdr section;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_shstrndx >= header.e_shnum ||
        !read_at(file, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return sections;
    for (size_t i = 1; i < header.e_shnum; i++) {
        char name[sizeof ".nv_fatbin" + 1] = "";
        if (!read_at(file, &section, sizeof section, header.e_shoff + i * sizeof section))
            return sections;
        if (section.sh_type != SHT_PROGBITS || !(section.sh_flags & SHF_ALLOC) ||
            pread(file, name, sizeof name - 1, (off_t)(names.sh_offset + section.sh_name)) <= 0)
            continue;
        sections.has_fatbin |= strcmp(name, ".nv_fatbin") == 0;
        if (strcmp(name, ".rodata") == 0)
            sections.rodata = section;
    }
    sections.readable = true;
    return sections;
}

static struct sections sections_read(const struct dl_phdr_info *module) {
    int file = open(module_signs_file(module), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (struct sections){0};
    struct sections sections = sections_parse(file);
    close(file);
    return sections;
}

/* Searches from the end: the runtime is linked last, and what comes before it can be hundreds of megabytes. */
static bool range_has_runtime_text(const struct dl_phdr_info *module, uintptr_t link_address, size_t size) {
    uintptr_t start = module->dlpi_addr + link_address;
    if (!module_signs_holds(module, start, size))
        return false;
    for (size_t end = size;;) {
        size_t from = end > SEARCH_STEP ? end - SEARCH_STEP : 0;
        if (memmem((const char *)start + from, end - from, runtime_text, sizeof runtime_text))
            return true;
        if (from == 0)
            return false;
        end = from + sizeof runtime_text;
    }
}

static bool has_runtime_text(const struct dl_phdr_info *module, const struct sections *sections) {
    if (sections->rodata.sh_size)
        return range_has_runtime_text(module, sections->rodata.sh_addr, sections->rodata.sh_size);
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
            range_has_runtime_text(module, segment->p_vaddr, segment->p_filesz))
            return true;
    }
    return false;
}

struct module_signs module_signs_read(const struct dl_phdr_info *module) {
    struct dynamic dynamic = dynamic_read(module);
    if (starts_with(dynamic.soname, "libcuda.so"))
        return (struct module_signs){.is_driver = true};
    /* Python wheels put a hash after the name. */
    if (starts_with(dynamic.soname, "libcudart.so") || starts_with(dynamic.soname, "libcudart-"))
        return (struct module_signs){.has_runtime = true};

    struct imports imports = imports_read(module, &dynamic);
    bool may_have_runtime = imports.like_runtime >= RUNTIME_IMPORTS_NEEDED;
    if (!may_have_runtime && !imports.calls_cuda && !imports.registers_device_code)
        return (struct module_signs){0};
    struct sections sections = sections_read(module);
    return (struct module_signs){
        .has_device_code = sections.readable ? sections.has_fatbin : imports.registers_device_code,
        .has_runtime = may_have_runtime && has_runtime_text(module, &sections),
    };
}
