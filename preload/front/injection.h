/* CUDA_INJECTION64_PATH names a library that the driver calls as it starts. There is room for one tool. */
#ifndef PTRGUARD_PRELOAD_FRONT_INJECTION_H
#define PTRGUARD_PRELOAD_FRONT_INJECTION_H

#include <stdbool.h>

/* Points the variable at `library`, unless another tool has it. Other threads may be in getenv meanwhile. */
void injection_claim(const char *library);
bool injection_is_ours(void);

#endif
