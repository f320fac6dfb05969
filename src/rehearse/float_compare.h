/* `setp` on known floating-point numbers. It works on their bits, so the program's rounding and flushing modes play no
 * part. */
#ifndef PTRGUARD_REHEARSE_FLOAT_COMPARE_H
#define PTRGUARD_REHEARSE_FLOAT_COMPARE_H

#include "src/ptx/ptx.h"

/* False for any other instruction, one with further modifiers, and an operand that is NaN or subnormal. */
bool float_compare(const struct ptx_instruction *instruction, uint64_t a, uint64_t b, bool *holds);

#endif
