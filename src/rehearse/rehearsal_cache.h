/* Rehearses a launch's suspects against the real registry, and remembers the outcome for launches like it. */
#ifndef PTRGUARD_REHEARSE_REHEARSAL_CACHE_H
#define PTRGUARD_REHEARSE_REHEARSAL_CACHE_H

#include "src/model/accesses.h"
#include "src/rehearse/rehearsal.h"

struct suspects {
    const struct link *links[REHEARSAL_MOST_SUSPECTS];
    size_t count;
    bool knows_memory;               /* false for a graph's node, which runs at some other time */
    const struct accesses *accesses; /* of the launch; else null */
};

struct rehearsal_outcome {
    bool has_code;      /* there is PTX to rehearse */
    bool was_rehearsed; /* false if that was skipped to save time, which leaves everything undecided */
    const struct rehearsal_result *result; /* good until the next call */
};

struct rehearsal_outcome rehearsal_outcome(struct kernel *kernel, const struct launch *launch,
                                           const unsigned char *arguments, const struct suspects *suspects);

/* How many rehearsals have really been run. */
uint64_t kernel_rehearsals(void);

#endif
