/* How a byte count was written: what tells `sizeof(pointer)` from eight bytes that are meant. A finding rests on the
 * answer, so a reading is given only if it can explain the count that the call really had. */
#ifndef PTRGUARD_SITE_SOURCE_SIZE_H
#define PTRGUARD_SITE_SOURCE_SIZE_H

#include "src/site/source/expression.h"

enum { SIZE_MOST_OPERANDS = 4 };

struct size_operand {
    struct written written;     /* inside the sizeof */
    struct place place;         /* where the sizeof stands */
    const struct type *pointee; /* what a pointer points to, or a container holds; else null */
    size_t size;                /* 0 when it could not be looked up */
    bool is_pointer;            /* an expression or a type name; a decayed array parameter too */
    bool is_container;
    bool is_type_name;
};

struct size_origin {
    const char *expanded; /* the expression, with each variable that was followed replaced by its definition */
    struct place defined; /* of the last variable or parameter that was followed; else the call's place */
    struct size_operand operands[SIZE_MOST_OPERANDS];
    size_t operand_count;
    bool is_bare;     /* one sizeof and nothing else */
    bool is_product;  /* factors alone: no sum, difference or quotient outside parentheses, and no sizeof inside them */
    bool is_complete; /* no parameter, member, call or reassigned variable is left that could hide a sizeof */
    bool is_fixed;    /* the same, but named constants may be left: no value that the program computed is */
};

/* Follows `size` back through variables that are assigned once, object-like macros, and parameters.
 * False if it cannot be read, or what it says cannot explain `bytes`, as when the source has changed. */
bool size_trace(const struct frames *frames, struct written size, size_t bytes, struct size_origin *out);

struct size_wrap {
    const char *expanded;
    struct place defined;
    size_t meant;
};

/* Whether `size` is a product that comes to more than an int holds, and `bytes` is what 32 bits make of that. */
bool size_has_wrapped(const struct frames *frames, struct written size, size_t bytes, struct size_wrap *out);

#endif
