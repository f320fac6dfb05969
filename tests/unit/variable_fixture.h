/* A small C++ program for variable_test to inspect while it runs. */
#ifndef PTRGUARD_TESTS_VARIABLE_FIXTURE_H
#define PTRGUARD_TESTS_VARIABLE_FIXTURE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `slot` is the address of a member of a by-value parameter; `data` is a buffer that `van->parcels` points to. */
typedef void fixture_inspector(void *slot, uintptr_t data);
void fixture_run(fixture_inspector *inspect);

#ifdef __cplusplus
}
#endif

#endif
