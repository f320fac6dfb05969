/* The terms in which a footprint is told. */
#ifndef PTRGUARD_FOOTPRINT_ACCESS_H
#define PTRGUARD_FOOTPRINT_ACCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `count` runs of `width` bytes, each `stride` after the last. With more than one, `stride` is above `width`. */
struct byte_runs {
    int64_t start;
    int64_t width, stride, count;
};

static inline int64_t byte_runs_end(const struct byte_runs *runs) {
    return runs->start + (runs->count - 1) * runs->stride + runs->width;
}

/* How much a value that is read has to do with the kernel's results. */
enum value_bearing {
    BEARING_STORED,  /* it, or a result of it, is stored whatever the data is */
    BEARING_DECIDES, /* it only decides branches, is compared with other data, or is stored if the data says so */
    BEARING_MATCHED, /* likewise, and nothing is done with it but to test it for equality */
};

/* An instruction that touches global memory. It lasts as long as its kernel. */
struct access_site {
    bool reads, writes; /* an atomic does both */
    bool is_ordered;    /* atomic, volatile, relaxed, acquiring or releasing */
    bool is_float;      /* false proves nothing: the compiler moves floats as plain bits too */
    unsigned char size; /* in bytes, for one thread */
    const char *file;   /* null without line information */
    int line;
    /* For a read: */
    unsigned char bearing; /* a value_bearing */
    bool is_optional;      /* a flag in memory, the same for all threads, may switch it off */
};

/* What becomes of a value that is read. */
enum value_fate {
    FATE_UNKNOWN, /* it may be dropped */
    FATE_MOVED,   /* it is stored unchanged */
    FATE_STAGED,  /* it goes to shared or local memory, or to other lanes, and some of what is there is calculated with
                   */
    FATE_USED,    /* a result of it is stored, or it decides a branch or an address */
};

#endif
