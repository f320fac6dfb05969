#include "src/rehearse/float_compare.h"

#include "src/base/alloc.h"
#include "src/base/text.h"
#include "src/ptx/calculate.h"

#include <string.h>

/* A signed integer in the same order as the number. */
static bool rank_of(uint64_t bits, unsigned width, uint64_t *rank) {
    uint64_t sign = (uint64_t)1 << (width - 1);
    uint64_t least_normal = (uint64_t)1 << (width == 32 ? 23 : 52);
    uint64_t magnitude = bits & (sign - 1);
    *rank = bits & sign ? -magnitude : magnitude;
    return magnitude == 0 || (magnitude >= least_normal && magnitude <= sign - least_normal);
}

/* Without NaN and subnormals, an unordered comparison is the ordered one, and `.ftz` changes nothing. */
static bool is_plain_ending(const char *rest) {
    rest += *rest == 'u';
    rest += text_starts_with(rest, ".ftz") ? strlen(".ftz") : 0;
    return strcmp(rest, ".f32") == 0 || strcmp(rest, ".f64") == 0;
}

bool float_compare(const struct ptx_instruction *instruction, uint64_t a, uint64_t b, bool *holds) {
    static const char *const starts[] = {
        [PTX_EQUAL] = "setp.eq",      [PTX_UNEQUAL] = "setp.ne", [PTX_LESS] = "setp.lt",
        [PTX_LESS_EQUAL] = "setp.le", [PTX_GREATER] = "setp.gt", [PTX_GREATER_EQUAL] = "setp.ge"};
    for (size_t relation = 0; relation < ARRAY_LENGTH(starts); relation++) {
        if (!text_starts_with(instruction->opcode, starts[relation]) ||
            !is_plain_ending(instruction->opcode + strlen(starts[relation])))
            continue;
        if (!rank_of(a, instruction->type.bits, &a) || !rank_of(b, instruction->type.bits, &b))
            return false;
        *holds = ptx_compare(relation, (struct ptx_type){.bits = 64, .is_signed = true}, a, b);
        return true;
    }
    return false;
}
