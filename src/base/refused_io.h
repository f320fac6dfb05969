/* A read or write of the C library's that failed with EFAULT: the kernel cannot reach the buffer, and says so instead
 * of raising a signal. */
#ifndef PTRGUARD_BASE_REFUSED_IO_H
#define PTRGUARD_BASE_REFUSED_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct refused_io {
    const char *call;
    int argument;      /* the buffer's position in the call, from 1 */
    bool fills_buffer; /* as read does */
    bool is_buffered;  /* stdio, which may as well touch the buffer itself, so is no way to test an address */
    bool is_vector;    /* the buffer is an array of `size` iovecs */
    uintptr_t buffer;
    size_t size;
    uintptr_t caller;
};

#endif
