/* Each int is an allocation of its own, so the executor has to ask for every one. */
#include "tests/footprint/trace.h"

#include "src/base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { SPACING_BITS = 40, MOST_TOUCHED = 1 << 18, MOST_POLLS = 20 };

struct tracer {
    const struct trial *trial;
    struct touched *touched;
    unsigned polls;
};

uint64_t trace_pointer(size_t index, unsigned variation) {
    return ((uint64_t)(index + 1) << SPACING_BITS) + (uint64_t)variation * 256;
}

static bool find_memory(void *context, uintptr_t address, struct exec_region *out) {
    _Alignas(32) static int32_t numbers[24] = {5, 1, 7, 0, 4, 4, 9, 2, 6, 3, 8, 5, 0, 7, 1, 6, 9, 4, 2, 8, 3, 5, 7, 0};
    _Alignas(32) static int32_t written[8];
    struct tracer *tracer = context;
    size_t index = ((address + ((uint64_t)1 << (SPACING_BITS - 1))) >> SPACING_BITS) - 1;
    if (index >= POINTER_COUNT || tracer->touched[index].count == MOST_TOUCHED)
        return false;
    struct touched *touched = &tracer->touched[index];
    touched->offsets[touched->count++] = (int64_t)(address - tracer->trial->arguments.pointers[index]);
    size_t element = address / sizeof(int32_t);
    int32_t *bytes =
        index == POINTER_OUT ? &written[element % ARRAY_LENGTH(written)] : &numbers[element % ARRAY_LENGTH(numbers)];
    *out = (struct exec_region){address, sizeof(int32_t), (unsigned char *)bytes, index != POINTER_OUT};
    return true;
}

static bool should_stop(void *context) {
    return ++((struct tracer *)context)->polls > MOST_POLLS;
}

static int compare_offsets(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void sort_touched(struct touched *touched) {
    qsort(touched->offsets, touched->count, sizeof *touched->offsets, compare_offsets);
    size_t kept = 0;
    for (size_t i = 0; i < touched->count; i++)
        if (!kept || touched->offsets[i] != touched->offsets[kept - 1])
            touched->offsets[kept++] = touched->offsets[i];
    touched->count = kept;
}

bool trace_run(const struct exec_kernel *kernel, const struct trial *trial, struct touched out[POINTER_COUNT]) {
    static const struct exec_device device = {.find_memory = find_memory, .should_stop = should_stop};
    static int64_t offsets[POINTER_COUNT][MOST_TOUCHED];
    struct tracer tracer = {trial, out, 0};
    struct exec_launch launch = {.kernel = kernel,
                                 .arguments = &trial->arguments,
                                 .argument_bytes = sizeof trial->arguments,
                                 .processors = 1,
                                 .resident_blocks = 1,
                                 .device = &device,
                                 .context = &tracer};
    memcpy(launch.grid, trial->grid, sizeof launch.grid);
    memcpy(launch.block, trial->block, sizeof launch.block);
    for (size_t i = 0; i < POINTER_COUNT; i++)
        out[i] = (struct touched){offsets[i], 0};
    struct kernel_outcome outcome;
    exec_set_threads(1);
    exec_run(&launch, &outcome);
    for (size_t i = 0; i < POINTER_COUNT; i++)
        sort_touched(&out[i]);
    return outcome.ending == KERNEL_FINISHED;
}

bool trace_has(const struct touched *touched, int64_t offset) {
    return bsearch(&offset, touched->offsets, touched->count, sizeof offset, compare_offsets) != NULL;
}
