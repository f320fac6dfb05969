// The helper allocates into its own copy of the pointer, so main never gets the memory. Build with -DFIXED for the
// cure.
#include <cstdio>

#ifndef FIXED
static void upload(int *d_array, const int *array, size_t bytes) {
#else
static void upload(int *&d_array, const int *array, size_t bytes) {
#endif
    cudaMalloc(&d_array, bytes);
    cudaMemcpy(d_array, array, bytes, cudaMemcpyHostToDevice);
}

int main() {
    int primes[5] = {2, 3, 5, 7, 11};
    int copy[5] = {};
    int *d_primes = nullptr;
    upload(d_primes, primes, sizeof primes);
    cudaMemcpy(copy, d_primes, sizeof copy, cudaMemcpyDeviceToHost);
    printf("the fifth prime is %d\n", copy[4]);
    cudaFree(d_primes);
    return 0;
}
