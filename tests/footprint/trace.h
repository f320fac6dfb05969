/* Runs one of the test's kernels on the CPU, and lists every int that it touches through each pointer. */
#ifndef PTRGUARD_TESTS_FOOTPRINT_TRACE_H
#define PTRGUARD_TESTS_FOOTPRINT_TRACE_H

#include "src/exec/exec.h"

enum { POINTER_IN, POINTER_OUT, POINTER_DATA, POINTER_COUNT };

struct trial {
    uint32_t grid[3], block[3];
    struct {
        uint64_t pointers[POINTER_COUNT];
        int32_t n, m, s;
    } arguments;
};

struct touched {
    int64_t *offsets; /* ascending, each once */
    size_t count;
};

/* Far enough apart for any index of 32 bits. */
uint64_t trace_pointer(size_t index, unsigned variation);
/* False if it runs for too long. The lists are good until the next call. */
bool trace_run(const struct exec_kernel *kernel, const struct trial *trial, struct touched out[POINTER_COUNT]);
bool trace_has(const struct touched *touched, int64_t offset);

#endif
