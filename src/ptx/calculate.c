#include "src/ptx/calculate.h"

bool ptx_calculate(enum ptx_operation operation, struct ptx_type type, uint64_t a, uint64_t b, uint64_t *out) {
    bool is_signed = type.is_signed;
    bool is_shift = operation == PTX_SHIFT_LEFT || operation == PTX_SHIFT_RIGHT;
    a = integer_extend(a, type.bits, is_signed);
    b = is_shift ? (uint32_t)b : integer_extend(b, type.bits, is_signed);
    switch (operation) {
    case PTX_ADD: *out = a + b; return true;
    case PTX_SUBTRACT: *out = a - b; return true;
    case PTX_MULTIPLY:
    case PTX_MULTIPLY_ADD: *out = a * b; return true;
    case PTX_DIVIDE: *out = integer_quotient(a, b, is_signed); return b != 0;
    case PTX_REMAINDER: *out = integer_remainder(a, b, is_signed); return b != 0;
    case PTX_NEGATE: *out = -a; return true;
    case PTX_ABSOLUTE: *out = integer_absolute(a); return true;
    case PTX_MINIMUM: *out = integer_minimum(a, b, is_signed); return true;
    case PTX_MAXIMUM: *out = integer_maximum(a, b, is_signed); return true;
    case PTX_AND: *out = a & b; return true;
    case PTX_OR: *out = a | b; return true;
    case PTX_XOR: *out = a ^ b; return true;
    case PTX_NOT: *out = ~a; return true;
    case PTX_SHIFT_LEFT: *out = integer_shift_left(a, b); return true;
    case PTX_SHIFT_RIGHT: *out = integer_shift_right(a, b, is_signed); return true;
    default: return false;
    }
}

bool ptx_compare(enum ptx_relation relation, struct ptx_type type, uint64_t a, uint64_t b) {
    a = integer_extend(a, type.bits, type.is_signed);
    b = integer_extend(b, type.bits, type.is_signed);
    switch (relation) {
    case PTX_EQUAL: return a == b;
    case PTX_UNEQUAL: return a != b;
    case PTX_LESS: return integer_is_less(a, b, type.is_signed);
    case PTX_LESS_EQUAL: return !integer_is_less(b, a, type.is_signed);
    case PTX_GREATER: return integer_is_less(b, a, type.is_signed);
    default: return !integer_is_less(a, b, type.is_signed);
    }
}

enum ptx_relation ptx_opposite(enum ptx_relation relation) {
    static const enum ptx_relation opposites[] = {
        [PTX_EQUAL] = PTX_UNEQUAL,      [PTX_UNEQUAL] = PTX_EQUAL,      [PTX_LESS] = PTX_GREATER_EQUAL,
        [PTX_LESS_EQUAL] = PTX_GREATER, [PTX_GREATER] = PTX_LESS_EQUAL, [PTX_GREATER_EQUAL] = PTX_LESS};
    return opposites[relation];
}

enum ptx_relation ptx_mirrored(enum ptx_relation relation) {
    static const enum ptx_relation mirrors[] = {
        [PTX_EQUAL] = PTX_EQUAL,  [PTX_UNEQUAL] = PTX_UNEQUAL,          [PTX_LESS] = PTX_GREATER,
        [PTX_GREATER] = PTX_LESS, [PTX_LESS_EQUAL] = PTX_GREATER_EQUAL, [PTX_GREATER_EQUAL] = PTX_LESS_EQUAL};
    return mirrors[relation];
}
