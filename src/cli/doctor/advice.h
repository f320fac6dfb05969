/* What the facts mean for checking a program, and what to do about each. Pure. */
#ifndef PTRGUARD_CLI_DOCTOR_ADVICE_H
#define PTRGUARD_CLI_DOCTOR_ADVICE_H

#include "src/base/text.h"
#include "src/cli/doctor/binary.h"
#include "src/cli/doctor/machine.h"

struct advice {
    struct text text; /* safe for a terminal */
    size_t problems;  /* things that keep a program from being checked here */
};

/* `library` is the path of libptrguard.so, or null. */
void advice_on_machine(struct advice *advice, const struct machine *machine, const char *library);
void advice_on_binary(struct advice *advice, const struct binary *binary, const struct machine *machine);

#endif
