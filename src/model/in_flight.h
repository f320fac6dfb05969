/* Host memory that pending work uses, and that the host must therefore leave alone. There are two ways to see it fail
 * to: a sample of an upload's source that no longer matches, in every mode, and with the stand-in a trap. Only a few
 * ranges are watched at once, and a call site only at its first visits and then ever more rarely. */
#ifndef PTRGUARD_MODEL_IN_FLIGHT_H
#define PTRGUARD_MODEL_IN_FLIGHT_H

#include "src/base/traps.h"
#include "src/model/work.h"

enum { FLIGHT_SAMPLE_WORDS = 16 };

struct flight {
    struct touch touch;   /* with no serial for pageable memory or a variable */
    const char *variable; /* the mangled name of a managed one; else null */
    uintptr_t start, end;
    stream_mark mark;
    uintptr_t stream;
    struct trap trap; /* empty if there is none */
    uint64_t lapses;  /* of the traps, when this one was set */
    bool has_sample;
    bool is_cudas; /* the memory stays mapped until a call that the model sees */
    bool was_on_heap;
    uint64_t sample[FLIGHT_SAMPLE_WORDS];
};

/* Whether any is watched. */
bool in_flight_exists(void);
/* The work that an access of the host's at this address races with; else null. */
const struct flight *in_flight_at(uintptr_t address, bool is_write);
/* An upload that is surely pending and whose source has changed or been freed; else null. */
const struct flight *in_flight_spoilt(bool *is_freed);

#endif
