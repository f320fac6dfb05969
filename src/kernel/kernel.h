/* A kernel's signature: where its parameters lie, and which of their words may be addresses. */
#ifndef PTRGUARD_KERNEL_KERNEL_H
#define PTRGUARD_KERNEL_KERNEL_H

#include "src/event.h"
#include "src/kernel/image.h"
#include "src/program/stack.h"
#include "src/program/type.h"

struct verdicts;

struct kernel_parameter {
    struct parameter_place place;
    const struct type *type; /* null when unknown */
};

struct kernel_word {
    size_t offset;              /* among the packed arguments */
    size_t parameter;           /* that it belongs to */
    const struct type *pointer; /* null unless it is declared as a pointer */
};

struct kernel {
    const char *mangled_name;
    struct image *image; /* null when unknown */
    bool has_signature;
    struct kernel_parameter *parameters;
    size_t parameter_count;
    size_t argument_bytes;
    struct kernel_word *words;
    size_t word_count;
    uint64_t launches;
    struct verdicts *verdicts; /* of its rehearsals */
};

struct kernel *kernel_create(const char *mangled_name, struct image *image, uintptr_t driver_handle, stack_id launch);

/* Copies a launch's arguments side by side into `out`, which has room for `argument_bytes`. False if there are none. */
bool kernel_pack(const struct kernel *kernel, const struct launch *launch, unsigned char *out);

#endif
