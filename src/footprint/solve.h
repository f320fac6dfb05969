/* Puts one launch into a summary: divides its threads and rounds into boxes until each access is settled in each. */
#ifndef PTRGUARD_FOOTPRINT_SOLVE_H
#define PTRGUARD_FOOTPRINT_SOLVE_H

#include "src/footprint/runs.h"
#include "src/footprint/summary.h"

struct solution {
    struct footprint_view view; /* but for its arrays, which are the two below */
    struct footprint_pointer by_word[MOST_WORDS];
    struct sure_list sure;
};

/* Takes about `most_steps` at most, and returns how many. What is not settled by then may touch all that it reaches. */
size_t solve_launch(struct summary *summary, const struct footprint_launch *launch, size_t most_steps,
                    struct solution *out);

#endif
