#include "preload/catch/tally.h"

#include "src/model/catalog.h"

#include <stdatomic.h>

static uint64_t checked[TALLY_KINDS];
static _Atomic uint64_t unchecked[TALLY_KINDS];
static atomic_bool has_checked;

void tally_checked(enum tally_kind kind) {
    atomic_store_explicit(&has_checked, true, memory_order_relaxed);
    checked[kind]++;
}

bool tally_has_checked(void) {
    return atomic_load_explicit(&has_checked, memory_order_relaxed);
}

void tally_unchecked(enum tally_kind kind) {
    atomic_fetch_add_explicit(&unchecked[kind], 1, memory_order_relaxed);
}

void tally_roughly(enum tally_kind kind) {
    uint64_t count = atomic_load_explicit(&unchecked[kind], memory_order_relaxed);
    atomic_store_explicit(&unchecked[kind], count + 1, memory_order_relaxed);
}

struct run_counts tally_counts(void) {
    return (struct run_counts){.calls = checked[TALLY_CALL] + unchecked[TALLY_CALL],
                               .launches = checked[TALLY_LAUNCH] + unchecked[TALLY_LAUNCH],
                               .kernels_checked = catalog_kernels_launched(),
                               .kernels_known = catalog_kernels_registered()};
}

uint64_t tally_unchecked_count(void) {
    return unchecked[TALLY_CALL] + unchecked[TALLY_LAUNCH];
}

void tally_reset(void) {
    for (enum tally_kind kind = 0; kind < TALLY_KINDS; kind++)
        unchecked[kind] = checked[kind] = 0;
    has_checked = false;
}
