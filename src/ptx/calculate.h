/* The integer operations of ptx.h on known numbers, for the analyses. Only an operand's low `type.bits` count, and a
 * result's bits above them are junk. */
#ifndef PTRGUARD_PTX_CALCULATE_H
#define PTRGUARD_PTX_CALCULATE_H

#include "src/ptx/integer.h"
#include "src/ptx/ptx.h"

/* A product is not cut to the type. False for what is no arithmetic, and for a division by zero. */
bool ptx_calculate(enum ptx_operation operation, struct ptx_type type, uint64_t a, uint64_t b, uint64_t *out);
bool ptx_compare(enum ptx_relation relation, struct ptx_type type, uint64_t a, uint64_t b);

enum ptx_relation ptx_opposite(enum ptx_relation relation);
/* The same with its operands exchanged. */
enum ptx_relation ptx_mirrored(enum ptx_relation relation);

#endif
