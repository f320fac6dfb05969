/* The first copy or fill to a block, where that covers only its front. Padding and spare capacity are left out like
 * this on purpose, so it is no finding. What is kept is any sign that the whole block was meant. */
#ifndef PTRGUARD_RULES_CONTENTS_SHORT_WRITE_H
#define PTRGUARD_RULES_CONTENTS_SHORT_WRITE_H

#include "src/rules/context.h"

enum short_sign {
    SHORT_NO_SIGN,
    SHORT_HAS_FINDING,  /* another rule doubts its size */
    SHORT_BY_SIZEOF,    /* its size rests on the sizeof of something smaller than an element, or of a byte count */
    SHORT_BY_FACTOR,    /* it has a pointer's worth, a byte for each element, or one row of a square */
    SHORT_OF_ITS_ARRAY, /* it is a half, a third or the like of a source as large as the block, whose rest holds data */
};

struct short_write {
    uint32_t serial; /* of the block */
    stack_id stack;
    size_t bytes;
    enum short_sign sign;
    finding_id finding;     /* with SHORT_HAS_FINDING */
    struct location source; /* its address is 0 for a fill */
};

/* After the rules that judge a size. */
void short_write_note(struct call_context *context);
/* Null if the block had none, or that is too long ago. */
const struct short_write *short_write_to(const struct allocation *block);

#endif
