/* A pointer argument of a copy, fill or free, with what it points to and what the user calls it. */
#ifndef PTRGUARD_RULES_PARTY_H
#define PTRGUARD_RULES_PARTY_H

#include "src/rules/check.h"

enum { TARGET, SOURCE };

struct party {
    const struct operand *operand;
    int index;          /* TARGET or SOURCE */
    struct location at; /* of the first byte touched; SPACE_UNKNOWN for symbols and arrays */
    size_t extent;      /* from there to the last byte touched, inclusive */
};

bool party_is_pointer(const struct party *party);
struct party party_of(const struct event *event, int index);

/* Its text in the call, else a variable that holds or is at that address; else null. */
const char *party_name(struct check *check, const struct party *party);
/* That name in backquotes, or "the source" or "the destination". */
const char *party_title(struct check *check, const struct party *party);
void party_draw(struct check *check, struct finding *finding, struct party *party, bool wrong);

/* A name for an address from DWARF alone: a pointer that holds it, or `&variable`. */
const char *name_of_address(const struct frames *frames, uintptr_t address);

/* Whether a host address looks like what an uninitialised pointer happened to hold. After location_find_variable. */
bool looks_uninitialised(const struct location *location);

#endif
