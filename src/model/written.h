/* Which bytes of a device allocation may have been written since it was made. Every doubt counts as a write, so a byte
 * that is said to be unwritten is so for certain, as far as CUDA's calls show. Work counts from the moment that it is
 * queued or captured. Only plain device memory that the program itself allocated is followed: the host writes managed
 * and pinned memory with no call, and a library recycles its blocks. */
#ifndef PTRGUARD_MODEL_WRITTEN_H
#define PTRGUARD_MODEL_WRITTEN_H

#include "src/model/byte_set.h"
#include "src/model/pointer_arg.h"

/* Whether any of it is unwritten. Costs no lookup. */
bool written_is_incomplete(const struct allocation *block);
/* The first unwritten stretch of `within`; empty if there is none. */
struct byte_span written_first_gap(const struct allocation *block, struct byte_span within);
/* Whether `span` has bytes, and all of them are unwritten. */
bool written_none_of(const struct allocation *block, struct byte_span span);

/* The bytes of its allocation that a side of a copy or fill may touch, with what lies between its rows. */
struct byte_span written_span_of(const struct event *event, const struct pointer_arg *arg);

#endif
