/* The runtime's CUDA arrays and the texture objects over them, as far as their formats go. Arrays from the driver, from
 * graphics and from mipmaps are not known, nor is a texture that sees its array through a view. */
#ifndef PTRGUARD_MODEL_TEXTURES_H
#define PTRGUARD_MODEL_TEXTURES_H

#include "src/site/program/stack.h"

struct array_format {
    unsigned channels;
    const char *call;
    stack_id allocated_at;
};

bool textures_exist(void);
/* The format of the array behind a live texture object; null if that is not known. */
const struct array_format *textures_format_of(uint64_t texture);

#endif
