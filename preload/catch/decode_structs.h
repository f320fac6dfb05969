/* The structs and enums of the CUDA API that describe a call. Their layouts are the same in CUDA 12 and 13, so a
 * library built with either watches both. Where one decoder serves several structs, tests/table checks that they agree.
 */
#ifndef PTRGUARD_PRELOAD_CATCH_DECODE_STRUCTS_H
#define PTRGUARD_PRELOAD_CATCH_DECODE_STRUCTS_H

#include "preload/catch/calls.h"

struct cudaExtent;
struct cudaPitchedPtr;
struct cudaPos;

/* After the operands. */
void decode_direction(uint32_t kind, struct event *event);
void decode_extent(const struct cudaExtent *extent, struct event *event);
void decode_pitched(const struct cudaPitchedPtr *pitched, const struct cudaPos *position, struct operand *operand);
void decode_extra(void **extra, struct launch *launch);
void decode_copy_attributes(const void *attributes, size_t index, struct event *event);
void decode_batch_3d(const void *operations, size_t index, struct event *event);

/* False if `role` is not a struct's. */
bool decode_struct(enum role role, const void *parameters, struct event *event);

#endif
