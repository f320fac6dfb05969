/* Integer and address arithmetic on values that may be only partly known. */
#include "src/ptx/calculate.h"
#include "src/rehearse/rehearsal_state.h"

#define LEAST_POINTER ((uint64_t)1 << 32)

enum { MOST_INDEX_SHIFT = 16 };

struct value value_as(struct value value, struct ptx_type type) {
    if (value_is_number(value)) {
        value.bits = integer_extend(value.bits, type.bits, type.is_signed);
    } else if (type.bits < 64 && value.base != BASE_SHARED) {
        value = value_blur(value, value);
        value.is_index = true;
    }
    return value;
}

static bool is_small(struct value value) {
    return value_is_number(value) ? value.bits + LEAST_POINTER < 2 * LEAST_POINTER : value.is_index;
}

static struct value blur_numbers(struct value a, struct value b) {
    struct value result = value_blur(a, b);
    result.is_index = is_small(a) && is_small(b);
    return result;
}

struct value value_either(struct value a, struct value b) {
    struct value either = blur_numbers(a, b);
    bool share_base = a.certainty && b.certainty && a.base == b.base;
    bool base_is_enough = a.base == BASE_STACK || a.base == BASE_SHARED;
    if (share_base && (a.bits == b.bits || base_is_enough)) {
        either.bits = a.bits;
        either.base = a.base;
        either.certainty = a.bits == b.bits && a.certainty == b.certainty ? a.certainty : VALUE_BASED;
        either.is_doubtful = a.is_doubtful || b.is_doubtful;
    }
    return either;
}

static struct value derived(uint64_t bits, struct value a, struct value b) {
    struct value result = value_blur(a, b);
    result.bits = bits;
    result.certainty = VALUE_KNOWN;
    result.is_doubtful = a.is_doubtful || b.is_doubtful;
    return result;
}

static bool is_pointer(struct value value) {
    bool comes_from_pointer = value.base || value.suspects || value.certainty == VALUE_BASED;
    bool looks_like_pointer = value.bits >= LEAST_POINTER && value.bits >> 47 == 0;
    return value.certainty && (comes_from_pointer || looks_like_pointer);
}

/* A sum in which at least one side is not a plain known number. */
static struct value offset_pointer(struct value a, struct value b, bool subtracts) {
    bool swaps = !subtracts && (value_is_number(a) ? b.certainty != VALUE_UNKNOWN : a.certainty == VALUE_UNKNOWN);
    struct value pointer = swaps ? b : a;
    struct value offset = swaps ? a : b;
    if (!is_pointer(pointer) || (offset.certainty && is_pointer(offset)))
        return blur_numbers(a, b);
    struct value result = derived(pointer.bits, a, b);
    result.base = pointer.base;
    if (pointer.certainty == VALUE_KNOWN && value_is_number(offset))
        result.bits += subtracts ? -offset.bits : offset.bits;
    else
        result.certainty = VALUE_BASED;
    /* What is unknown may itself be the pointer, worked out from a suspect; or it may relocate one into device memory.
     */
    result.is_doubtful |= !offset.certainty && (offset.suspects || (pointer.suspects && !offset.is_index));
    return result;
}

static bool calculate(const struct ptx_instruction *instruction, uint64_t a, uint64_t b, uint64_t *out) {
    struct ptx_type type = instruction->type;
    if (instruction->product != PTX_HIGH)
        return ptx_calculate(instruction->operation, type, a, b, out);
    *out = integer_high_product(a, b, type.bits, type.is_signed);
    return true;
}

static struct value compare(const struct ptx_instruction *instruction, struct value a, struct value b) {
    struct value result = value_blur(a, b);
    bool are_known = a.certainty == VALUE_KNOWN && b.certainty == VALUE_KNOWN;
    bool are_comparable = a.base == b.base && (a.base == BASE_NONE || a.base == BASE_STACK);
    bool is_never_null = a.base != BASE_NONE && a.base != BASE_SHARED;
    bool is_equality = instruction->relation == PTX_EQUAL || instruction->relation == PTX_UNEQUAL;
    bool tests_for_null = is_equality && value_is_number(b) && b.bits == 0;
    if (are_known && are_comparable)
        result = derived(ptx_compare(instruction->relation, instruction->type, a.bits, b.bits), a, b);
    else if (are_known && is_never_null && tests_for_null)
        result = derived(instruction->relation == PTX_UNEQUAL, a, b);
    result.suspects = result.siblings = 0;
    return result;
}

/* `false and anything` and `true or anything` are known, which is how `if (bias && x > 0)` is followed. */
static bool settles(const struct ptx_instruction *instruction, struct value value) {
    bool clears = instruction->operation == PTX_AND && value.bits == 0;
    bool sets = instruction->operation == PTX_OR && instruction->type.bits == 1 && value.bits;
    return value_is_number(value) && !value.is_doubtful && (clears || sets);
}

/* The compiler adds a small offset to an aligned local's address with `or`. */
static bool is_addition(const struct ptx_instruction *instruction, struct value a, struct value b) {
    enum { FRAME_ALIGNMENT = 16 };
    bool fills_low_bits = a.base == BASE_STACK && value_is_number(b) && b.bits < FRAME_ALIGNMENT && !(a.bits & b.bits);
    return instruction->operation == PTX_ADD || (instruction->operation == PTX_OR && fills_low_bits);
}

/* Scaled by more than an element or a row, an unknown number can span the distance to device memory. */
static bool outgrows_index(enum ptx_operation operation, struct value scale) {
    if (operation == PTX_SHIFT_LEFT)
        return !value_is_number(scale) || scale.bits > MOST_INDEX_SHIFT;
    bool multiplies = operation == PTX_MULTIPLY || operation == PTX_MULTIPLY_ADD;
    return multiplies && value_is_number(scale) && (int64_t)scale.bits > 1 << MOST_INDEX_SHIFT;
}

static struct value binary(const struct ptx_instruction *instruction, struct value a, struct value b) {
    uint64_t bits = 0;
    if (value_is_number(a) && value_is_number(b))
        return calculate(instruction, a.bits, b.bits, &bits) ? derived(bits, a, b) : value_blur(a, b);
    if (settles(instruction, a) || settles(instruction, b))
        return settles(instruction, a) ? a : b;
    if (is_addition(instruction, a, b) || instruction->operation == PTX_SUBTRACT)
        return offset_pointer(a, b, instruction->operation == PTX_SUBTRACT);
    return outgrows_index(instruction->operation, b) ? value_blur(a, b) : blur_numbers(a, b);
}

static struct value choose(const struct value *sources) {
    struct value condition = sources[2];
    struct value chosen = value_is_number(condition) && !condition.is_doubtful ? sources[condition.bits & 1 ? 0 : 1]
                                                                               : value_either(sources[0], sources[1]);
    chosen.words |= condition.words;
    return chosen;
}

struct value math_evaluate(const struct ptx_instruction *instruction, const struct value *sources, size_t count) {
    enum ptx_operation operation = instruction->operation;
    struct ptx_type type = instruction->type;
    struct ptx_type result_type = type;
    if (count != ptx_source_count(operation))
        return (struct value){0};
    if (operation == PTX_SELECT)
        return value_as(choose(sources), type);
    if (operation == PTX_CONVERT)
        return value_as(value_as(sources[0], instruction->source_type), type);
    bool is_shift = operation == PTX_SHIFT_LEFT || operation == PTX_SHIFT_RIGHT;
    struct value a = value_as(sources[0], type);
    struct value b =
        count > 1 ? value_as(sources[1], is_shift ? (struct ptx_type){.bits = 32} : type) : value_number(0);
    if (operation == PTX_COMPARE)
        return compare(instruction, a, b);
    if (instruction->product == PTX_WIDE && type.bits <= 32)
        result_type.bits *= 2;
    struct value result = value_as(binary(instruction, a, b), result_type);
    if (operation == PTX_MULTIPLY_ADD)
        result = binary(&(struct ptx_instruction){.operation = PTX_ADD, .type = result_type}, result,
                        value_as(sources[2], result_type));
    return value_as(result, result_type);
}
