//! expect: use-after-free error
//! message: reads from `h_levels`, a host block that has been freed
//! fix: only after this copy
#include <cstdlib>

int main() {
    const size_t bytes = 1000 * sizeof(float);
    float *d_levels, *h_levels = (float *)calloc(1, bytes);
    cudaMalloc(&d_levels, bytes);
#ifndef FIXED
    free(h_levels);
#endif
    return cudaMemcpy(d_levels, h_levels, bytes, cudaMemcpyHostToDevice) != cudaSuccess; //! cause
}
