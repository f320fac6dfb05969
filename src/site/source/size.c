#include "src/site/source/size.h"

#include "src/site/source/expansion.h"
#include "src/site/source/file.h"
#include "src/site/source/scope.h"

#include <string.h>

enum { MOST_READINGS = 16 };

/* How well a reading explains the byte count. */
enum fit { FIT_NONE, FIT_IF_CHANGED, FIT_POSSIBLE, FIT_EXACT };

static void describe_shape(struct size_origin *origin) {
    struct tokens tokens;
    tokens_read_string(&tokens, origin->expanded);
    struct span span = syntax_without_casts(tokens.all);
    origin->is_bare = origin->operand_count == 1 && token_is(span.first, "sizeof") && syntax_is_unary(span);
    origin->is_product = syntax_is_product(span);
    tokens_release(&tokens);
}

static bool operands_divide(const struct size_origin *origin, size_t bytes) {
    for (size_t i = 0; i < origin->operand_count; i++) {
        size_t size = origin->operands[i].size ? origin->operands[i].size : 1;
        if (bytes % size != 0)
            return false;
        bytes /= size;
    }
    return true;
}

/* A bare sizeof whose operand is known has a value, so it must match exactly. */
static enum fit fit_of(const struct expansion *expansion, size_t bytes) {
    const struct size_origin *origin = &expansion->origin;
    if (expansion->has_value && expansion->value == bytes)
        return FIT_EXACT;
    if (origin->is_product && !operands_divide(origin, bytes))
        return FIT_NONE;
    if (!expansion->has_value)
        return FIT_POSSIBLE;
    bool has_other_factor = origin->is_product && !origin->is_bare;
    return expansion->may_have_changed && has_other_factor ? FIT_IF_CHANGED : FIT_NONE;
}

/* Tries each way of choosing among rival definitions. Two that differ and both fit decide nothing. */
static enum fit best_reading(const struct frames *frames, struct written size, size_t bytes, struct size_origin *out) {
    enum fit best = FIT_NONE;
    bool is_contested = false;
    for (unsigned reading = 0, readings = 1; reading < readings; reading++) {
        struct expansion expansion;
        if (!expansion_make(frames, size, reading, &expansion) || expansion.readings > MOST_READINGS)
            return FIT_NONE;
        readings = expansion.readings > readings ? expansion.readings : readings;
        describe_shape(&expansion.origin);
        enum fit fit = fit_of(&expansion, bytes);
        if (fit == FIT_NONE || (fit == FIT_IF_CHANGED && best == FIT_EXACT))
            continue;
        if (best == FIT_IF_CHANGED && fit == FIT_EXACT)
            is_contested = false;
        else if (best != FIT_NONE && out->expanded != expansion.origin.expanded)
            is_contested = true;
        if (fit > best) {
            best = fit;
            *out = expansion.origin;
        }
    }
    return is_contested ? FIT_NONE : best;
}

static bool rests_on_files_in_place(const struct size_origin *origin) {
    for (size_t i = 0; i < origin->operand_count; i++)
        if (source_state(&origin->operands[i].place) != SOURCE_IN_PLACE)
            return false;
    return source_state(&origin->defined) == SOURCE_IN_PLACE;
}

static bool measures_handle(const struct size_origin *origin) {
    for (size_t i = 0; i < origin->operand_count; i++)
        if (origin->operands[i].is_pointer || origin->operands[i].is_container)
            return true;
    return false;
}

/* The evaluator works in 64 bits, whatever the types. */
static bool wraps_to(uint64_t value, size_t bytes) {
    return value != bytes && value > INT32_MAX && value <= INT64_MAX && (uint32_t)value == (uint32_t)bytes;
}

bool size_has_wrapped(const struct frames *frames, struct written size, size_t bytes, struct size_wrap *out) {
    struct expansion expansion;
    if (!expansion_make(frames, size, 0, &expansion) || expansion.readings > 1 || !expansion.has_value)
        return false;
    describe_shape(&expansion.origin);
    *out = (struct size_wrap){expansion.origin.expanded, expansion.origin.defined, expansion.value};
    bool multiplies = expansion.origin.is_product || strstr(out->expanded, "<<");
    bool may_be_chance = expansion.may_have_changed && bytes == 0;
    return multiplies && !may_be_chance && wraps_to(expansion.value, bytes) &&
           rests_on_files_in_place(&expansion.origin);
}

bool size_trace(const struct frames *frames, struct written size, size_t bytes, struct size_origin *out) {
    struct expression direct;
    struct size_origin origin = {0};
    *out = origin;
    if (!size.text)
        return false;
    const struct place *call = scope_at(frames, size.depth).place;
    expression_evaluate(frames, size, &direct);
    if (direct.has_value && direct.value != bytes) {
        if (!wraps_to(direct.value, bytes))
            source_doubt_line(call);
        return false;
    }
    enum fit fit = best_reading(frames, size, bytes, &origin);
    if (fit == FIT_NONE)
        return false;
    /* Text that may have been edited accuses only if it gives the very byte count. */
    bool may_accuse = fit == FIT_EXACT || rests_on_files_in_place(&origin);
    if (!may_accuse && measures_handle(&origin)) {
        source_doubt_line(call);
        return false;
    }
    *out = origin;
    return true;
}
