#include "preload/front/driver_code.h"

_Atomic uintptr_t driver_code_start, driver_code_size;

void driver_code_loaded(const struct dl_phdr_info *driver) {
    for (size_t i = 0; i < driver->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &driver->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            driver_code_start = driver->dlpi_addr + segment->p_vaddr;
            driver_code_size = segment->p_memsz;
        }
    }
}

void driver_code_unloaded(void) {
    driver_code_size = 0;
}
