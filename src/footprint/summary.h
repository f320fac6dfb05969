/* A kernel, as far as memory goes: each access to global memory, with terms for where it is and when it is made. This
 * is worked out once, with no launch in view. */
#ifndef PTRGUARD_FOOTPRINT_SUMMARY_H
#define PTRGUARD_FOOTPRINT_SUMMARY_H

#include "src/footprint/footprint.h"
#include "src/footprint/term.h"

/* One instruction, or one element of a vector, in one call of its function. */
struct summary_access {
    struct access_site site;
    term_id address;
    term_id reached;          /* whether a thread makes it, in a given round of each loop around it */
    term_id loaded;           /* or NO_TERM */
    term_id stored;           /* likewise */
    unsigned level;           /* how many loops are around it */
    uint32_t nest;            /* tells the outermost of them from others; 0 if there is none */
    bool is_vague;            /* nothing is known but its pointer */
    bool has_other_home;      /* it may be in shared or local memory, or a variable, instead */
    bool was_in_frame;        /* the walk allowed for it to hit the thread's frames */
    enum value_fate own_fate; /* an atomic's, of what it finds */
    /* For a read. Masks are of the arguments' words, with FOOTPRINT_ANY_POINTER. */
    term_id fate_when[FATE_USED + 1];
    uint64_t written_before;
    uint64_t written_in_earlier_rounds;
    uint64_t stored_into;
    unsigned copied_by; /* how many accesses later its value is stored as it is, on the same condition; else 0 */
};

struct summary {
    struct terms terms;
    struct summary_access *accesses; /* in an order that one thread could make them in */
    size_t access_count;
    uint64_t decisive_words; /* whose values matter, even if they are pointers */
    uint64_t added_words;    /* that are only added into addresses */
    uint64_t factor_words;   /* of which it matters whether they are zero */
    uint64_t spilled_words;  /* that may come back from shared memory */
    uint64_t escaping_words;
    bool reads_anything, writes_anything;
    bool may_communicate;
    bool has_managed_variable; /* in which the host can leave an address with no call */
};

/* False if the code is too long or too tangled. */
bool summary_make(const struct footprint_kernel *kernel, const struct ptx_code *code, struct summary *out);
void summary_release(struct summary *summary);

/* The words that an access may be made through. */
uint64_t summary_pointers_of(const struct summary *summary, const struct summary_access *access);

#endif
