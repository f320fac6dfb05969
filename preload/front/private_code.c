#include "preload/front/private_code.h"

#include "src/base/dynamic.h"

struct code_range private_bounds, private_ranges[PRIVATE_LIBRARIES];

static uintptr_t biases[PRIVATE_LIBRARIES];
static atomic_bool shares_blocks;

/* The busiest first. */
enum { DRIVER = 2 };
static const struct {
    const char *name;
    bool shares_blocks;
} libraries[PRIVATE_LIBRARIES] = {
    {"libtorch_cpu", true}, {"libc10", true},          [DRIVER] = {"libcuda", false}, {"libtorch_cuda", true},
    {"libc10_cuda", true},  {"libtorch_python", true}, {"libcublasLt", false},        {"libcublas", false},
};

static void widen_bounds(uintptr_t start, uintptr_t end) {
    uintptr_t low = private_bounds.size ? private_bounds.start : start;
    uintptr_t high = low + private_bounds.size;
    private_bounds.start = start < low ? start : low;
    private_bounds.size = (end > high ? end : high) - private_bounds.start;
}

static void set_range(size_t library, const struct dl_phdr_info *module) {
    for (size_t i = 0; i < module->dlpi_phnum && !private_ranges[library].size; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        shares_blocks = shares_blocks || libraries[library].shares_blocks;
        biases[library] = module->dlpi_addr;
        private_ranges[library].start = start;
        private_ranges[library].size = segment->p_memsz;
        widen_bounds(start, start + segment->p_memsz);
    }
}

void private_code_note_loaded(const struct dl_phdr_info *module) {
    const char *soname = dynamic_soname(module);
    private_code_note_unloaded(module->dlpi_addr);
    for (size_t library = 0; library < PRIVATE_LIBRARIES; library++)
        if (library_name_is(soname, libraries[library].name))
            set_range(library, module);
}

void private_code_note_unloaded(uintptr_t bias) {
    for (size_t library = 0; library < PRIVATE_LIBRARIES; library++)
        if (biases[library] == bias)
            private_ranges[library].size = 0;
}

bool private_code_is_drivers(uintptr_t address) {
    return code_range_holds(&private_ranges[DRIVER], address);
}

bool private_code_is_frameworks(const struct dl_phdr_info *module) {
    for (size_t library = 0; library < PRIVATE_LIBRARIES; library++)
        if (private_ranges[library].size && biases[library] == module->dlpi_addr)
            return libraries[library].shares_blocks;
    return false;
}

bool private_code_shares_blocks(void) {
    return shares_blocks;
}
