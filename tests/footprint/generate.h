/* Random CUDA kernels, with loops, guards and indices of every kind that a footprint has to be right about. */
#ifndef PTRGUARD_TESTS_FOOTPRINT_GENERATE_H
#define PTRGUARD_TESTS_FOOTPRINT_GENERATE_H

#include <stdint.h>
#include <stdio.h>

void random_seed(uint64_t seed);
unsigned random_below(unsigned limit);

/* They are called `random_0` and so on, and need kernels.cuh. */
void generate_kernels(FILE *out, unsigned count);

#endif
