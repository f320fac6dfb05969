/* Walks a kernel's PTX on the CPU for a few threads, to see whether it will dereference a suspect pointer. It evaluates
 * integers, predicates and addresses; everything else is unknown. It never writes to the program's memory.
 * A proof holds whatever the unknown values are, since it becomes an error before the kernel has run. */
#ifndef PTRGUARD_REHEARSE_REHEARSAL_H
#define PTRGUARD_REHEARSE_REHEARSAL_H

#include "src/model/kernel.h"

enum { REHEARSAL_MOST_SUSPECTS = 64, REHEARSAL_MOST_STEPS = 200000 };

enum suspect_home { HOME_ARGUMENTS, HOME_MEMORY, HOME_VARIABLE };

struct rehearsal_suspect {
    enum suspect_home home;
    uintptr_t at;           /* an offset among the arguments, a device address, or one within a variable's shadow */
    uintptr_t holder_start; /* of the allocation or variable that it is stored in */
    size_t holder_size;
    bool spoils_any_offset; /* a host pointer is bad whatever unknown index is added; null and freed ones may not be */
};

/* What is fixed stays so while the kernel runs, whatever its threads store or wait for. */
enum knowledge { KNOWLEDGE_NONE, KNOWLEDGE_STALE, KNOWLEDGE_CERTAIN, KNOWLEDGE_FIXED };

enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_CALL };

struct proof {
    enum access access;
    const char *file; /* interned; null without line information */
    int line;
};

/* One access through an address that was worked out from a suspect. */
struct rehearsed_access {
    struct proof proof;
    uintptr_t address;
    bool is_exact;  /* else `address` means nothing */
    bool is_sure;   /* the thread makes it, whatever is in memory */
    bool is_update; /* an atomic write, which reads too */
};

struct rehearsal {
    struct ptx_program *program; /* of the code that the GPU runs */
    const struct kernel *kernel; /* for its name and where its parameters lie */
    const struct launch *launch;
    const unsigned char *arguments;
    const struct rehearsal_suspect *suspects;
    size_t suspect_count;

    void *context;
    /* Up to 8 bytes, as they are before the launch. With size 0, whether anything is known of that allocation. */
    enum knowledge (*read)(void *context, enum suspect_home home, uintptr_t address, size_t size, uint64_t *value);
    /* The address of a module variable's shadow, or 0. */
    uintptr_t (*variable)(void *context, const char *name);
    /* Whether `address`, worked out from that suspect, is still bad. A biased pointer plus its bias is not. */
    bool (*is_bad)(void *context, size_t suspect, uintptr_t address);
    /* Optional: is told of each access in turn. */
    void (*observe)(void *context, const struct rehearsed_access *access);
    /* Optional: one more thread to rehearse, by its number in the whole grid. */
    uint64_t extra_thread;
    /* Optional, since in a dry run a floating-point argument may be a result that no kernel produced. */
    bool compares_floats;
};

/* Each mask has a bit for each suspect. One that is in neither is not reached. */
struct rehearsal_result {
    uint64_t proved;
    uint64_t undecided;
    struct proof proofs[REHEARSAL_MOST_SUSPECTS];
    /* The 8-byte words of the arguments that the outcome depends on. Bit 62 stands for all from the 63rd on. */
    uint64_t decisive_words;
    bool has_read_memory;
};

enum { REHEARSAL_LAST_WORD = 62 };

/* Not thread-safe. */
void rehearsal_run(const struct rehearsal *rehearsal, struct rehearsal_result *result);

#endif
