/* The numbers that a launch states, among which to look for a count: its shape, and its integer arguments and their
 * fields. */
#ifndef PTRGUARD_RULES_SIZES_LAUNCH_NUMBERS_H
#define PTRGUARD_RULES_SIZES_LAUNCH_NUMBERS_H

#include "src/model/facts.h"

enum { LAUNCH_MOST_NUMBERS = 16 };

struct launch_number {
    size_t value;
    size_t position; /* of its argument, from 1 */
};

struct launch_numbers {
    struct launch_number items[LAUNCH_MOST_NUMBERS];
    size_t count;
    size_t blocks, threads_in_block, threads;
};

struct launch_numbers launch_numbers_of(const struct call_facts *facts);

/* The first argument in [least, most]; else null. */
const struct launch_number *launch_numbers_find(const struct launch_numbers *numbers, size_t least, size_t most);
/* Whether it is an argument, or the product of two or three. One may be taken twice, as a square's side is. */
bool launch_numbers_state(const struct launch_numbers *numbers, size_t count);
/* Whether there is a thread for each of `count` elements, and less than a block to spare. */
bool launch_numbers_are_shaped_for(const struct launch_numbers *numbers, size_t count);

#endif
