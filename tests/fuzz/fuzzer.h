/* What libFuzzer calls. */
#ifndef PTRGUARD_TESTS_FUZZER_H
#define PTRGUARD_TESTS_FUZZER_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
