/* Where the CUDA driver's code lies. Its heap blocks, over a kilobyte for each device allocation, are never the
 * program's to copy from, so they are not worth recording. */
#ifndef PTRGUARD_PRELOAD_FRONT_DRIVER_CODE_H
#define PTRGUARD_PRELOAD_FRONT_DRIVER_CODE_H

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)
extern _Atomic uintptr_t driver_code_start, driver_code_size;
#pragma GCC visibility pop

static inline bool driver_code_holds(uintptr_t address) {
    uintptr_t size = atomic_load_explicit(&driver_code_size, memory_order_acquire);
    return address - atomic_load_explicit(&driver_code_start, memory_order_relaxed) < size;
}

void driver_code_loaded(const struct dl_phdr_info *driver);
void driver_code_unloaded(void);

#endif
