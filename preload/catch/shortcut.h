/* Lets a call skip the checks, and the lock, when it can tell the model nothing new. With no step between, work on one
 * stream counts as one piece, so that holds for
 *   - a copy, fill or launch that is the same as the last two, and which the model calls settled. A launch may differ
 *     in numbers that its accesses do not depend on;
 *   - a framework's launch, library call, or copy or fill within the device, after a library's launch, which the model
 *     has taken to touch anything.
 * A kernel or a caller is a framework's once it has been checked many times, and one of them was since
 * the registry last changed and with no code of the user's on the stack. */
#ifndef PTRGUARD_PRELOAD_CATCH_SHORTCUT_H
#define PTRGUARD_PRELOAD_CATCH_SHORTCUT_H

#include "preload/catch/decode.h"
#include "src/model/facts.h"

enum { SHORTCUT_MOST_ARGUMENT_BYTES = 256 };

enum shortcut_kind {
    SHORTCUT_NONE,
    SHORTCUT_SEEN_TRANSFER,
    SHORTCUT_SAME_TRANSFER,
    SHORTCUT_SEEN_LAUNCH,
    SHORTCUT_SAME_LAUNCH,
    SHORTCUT_FRAMEWORK_LAUNCH,
};

struct known_transfer {
    bool has_come_again;
    size_t word_count;
    uintptr_t words[WORDS_IN_REGISTERS];
};

struct known_launch {
    uintptr_t handle;
    const struct kernel *kernel;
    uint32_t grid[3], block[3];
    size_t shared_bytes;
    uint64_t telling_parameters;
    unsigned char arguments[SHORTCUT_MOST_ARGUMENT_BYTES];
};

/* A thread's own. Starts zeroed. */
struct shortcut {
    uint64_t step; /* it holds until the next one */
    enum shortcut_kind kind;
    uintptr_t stream;
    const struct call_row *row;
    struct known_transfer transfer;
    struct known_launch launch;
};

/* These four are for outside a step. The last two tell whether a return address, or a handle, is a framework's. */
bool shortcut_applies(struct shortcut *shortcut, const struct raw_call *raw);
bool shortcut_covers_any_launch(const struct shortcut *shortcut, uintptr_t stream);
bool shortcut_knows_caller(uintptr_t address);
bool shortcut_knows_kernel(uintptr_t handle);

/* Whether a driver call that has succeeded gave the same second handle for a kernel as before. Libraries ask for one
 * ahead of each launch. Takes no lock. */
bool shortcut_knows_alias(const struct raw_call *raw);

/* The rest are for a step: the last of a call that has given no finding, and any about code that succeeded. */
void shortcut_learn(struct shortcut *shortcut, const struct raw_call *raw, const struct call_facts *facts);
void shortcut_learn_caller(const struct call_facts *facts);
void shortcut_note_code(const struct event *event);

#endif
