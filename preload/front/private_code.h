/* The code of the driver, NVIDIA's libraries and PyTorch. Their small heap blocks are their own bookkeeping, many
 * thousands for each training step, and are not worth recording. Tensors are aligned blocks, which always are. */
#ifndef PTRGUARD_PRELOAD_FRONT_PRIVATE_CODE_H
#define PTRGUARD_PRELOAD_FRONT_PRIVATE_CODE_H

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { PRIVATE_MOST_BYTES = 4096, PRIVATE_LIBRARIES = 8 };

struct code_range {
    _Atomic uintptr_t start, size;
};

#pragma GCC visibility push(hidden)
extern struct code_range private_bounds, private_ranges[PRIVATE_LIBRARIES];
#pragma GCC visibility pop

static inline bool code_range_holds(const struct code_range *range, uintptr_t address) {
    uintptr_t size = atomic_load_explicit(&range->size, memory_order_acquire);
    return address - atomic_load_explicit(&range->start, memory_order_relaxed) < size;
}

static inline bool private_code_holds(uintptr_t address) {
    if (!code_range_holds(&private_bounds, address))
        return false;
    for (size_t i = 0; i < PRIVATE_LIBRARIES; i++)
        if (code_range_holds(&private_ranges[i], address))
            return true;
    return false;
}

/* These take any module, and one caller at a time. Of two copies of a library, only the first counts. */
void private_code_note_loaded(const struct dl_phdr_info *module);
void private_code_note_unloaded(uintptr_t bias);

bool private_code_is_drivers(uintptr_t address);
bool private_code_is_frameworks(const struct dl_phdr_info *module);

/* Whether a block that the program can get hold of, such as a tensor's sizes, may have gone unrecorded. */
bool private_code_shares_blocks(void);

#endif
