//! expect: bad-free error
//! message: d_levels
#include <cstdlib>

int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
#ifdef FIXED
    cudaFree(d_levels);
#else
    free(d_levels); //! cause
#endif
    return cudaDeviceSynchronize() != cudaSuccess;
}
