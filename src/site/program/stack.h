/* Call stacks, interned as small ids and resolved to places only when asked. */
#ifndef PTRGUARD_SITE_PROGRAM_STACK_H
#define PTRGUARD_SITE_PROGRAM_STACK_H

#include "src/base/place.h"
#include "src/site/python/position.h"

#include <stddef.h>

typedef uint32_t stack_id; /* dense from 1; 0 is "no stack", and every function accepts it */

/* Checks run on a stack of ptrguard's own, so the caller of each says where it left the program's. That address stands
 * for the stack pointer: the program's live frames lie above it. Until one is noted, it is the caller's own frame. */
void stack_note_departure(uintptr_t address);
uintptr_t stack_departure(void);

/* The calling thread's stack. At worst one cached unwind and one lookup, so fit for every CUDA call. */
stack_id stack_capture(void);
stack_id stack_of_return_address(uintptr_t address);

/* What a call is, as far as that decides whose it is and whether its Python lines are worth their cost. */
enum stack_use {
    STACK_FOR_CALL,
    STACK_FOR_LAUNCH,
    STACK_FOR_RECORD, /* an allocation, a free or a finding, whose lines are wanted whoever made it */
};

/* `stack`, which must be the calling thread's, with the user's Python lines that are running, as a stack of its own.
 * A framework's calls and launches keep the stack that they have, at the cost of one lookup. */
stack_id stack_with_python(stack_id stack, enum stack_use use);
/* From now on, every call that has this stack gets its Python lines. */
void stack_want_python(stack_id stack);
/* A stack of that line alone, which counts as a library's call; 0 for nowhere. */
stack_id stack_of_python_line(struct python_line line);

/* Stacks are cut at STACK_MOST_FRAMES machine frames. Once the depot is full, a stack that is new to it is 0. */
enum { STACK_MOST_FRAMES = 48, STACK_MOST_STACKS = 65536, STACK_MOST_WITH_PYTHON = 262144 };
bool stack_depot_full(void);

/* Innermost first, with inlined calls expanded, and without the leading frames of ptrguard, CUPTI, the driver and the
 * CUDA runtime. Python lines stand in place of the interpreter's frames. A `depth` anywhere in src/site/program is an
 * index into this array. */
const struct place *stack_places(stack_id stack, size_t *count);

/* Of the innermost place in the user's code, else of the innermost place. */
size_t stack_user_depth(stack_id stack);
/* The place at that depth; but if it has no line, the innermost Python line if there is one. Never null. */
const struct place *stack_user_place(stack_id stack);

/* Whether the CUDA call was made by a compiled library such as cuBLAS, not by the user's code or a header in it. A call
 * that the user's Python makes through a binding is the user's, and so is the launch of a kernel that it names. */
bool stack_called_by_library(stack_id stack);
/* Whether it is one of those. */
bool stack_is_pythons_call(stack_id stack);
/* The return address in whoever made the CUDA call; else 0. */
uintptr_t stack_caller_address(stack_id stack);

/* For a call of the driver: whether a static runtime made it. False when that is stripped. */
bool stack_called_by_static_runtime(stack_id stack);
/* The same for any runtime, shared or static. */
bool stack_called_by_runtime(stack_id stack);
/* For any call: whether cuBLAS or its like made it. */
bool stack_called_by_nvidia(stack_id stack);

/* Whether any frame is in a module of the user's; and in one that has debug information. These resolve nothing. */
bool stack_has_users_module(stack_id stack);
bool stack_has_debug_info(stack_id stack);

/* Whether the function at `depth` of `earlier` is on `now` too, called through the same places. */
bool stack_still_inside(stack_id earlier, size_t depth, stack_id now);

#endif
