/* Small sums on sizes and on the bytes of a word. */
#ifndef PTRGUARD_BASE_BITS_H
#define PTRGUARD_BASE_BITS_H

#include <stddef.h>

/* Where it is tracked which bytes of a word are known, there is a bit for each. */
enum { ALL_KNOWN = 0xff };

static inline unsigned char byte_mask(size_t first, size_t count) {
    return (unsigned char)(((1U << count) - 1) << first);
}

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

#endif
