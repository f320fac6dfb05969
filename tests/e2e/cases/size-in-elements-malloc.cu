//! expect: size-in-elements error
//! message: malloc takes bytes
#include <cstdlib>

int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
#ifdef FIXED
    float *levels = (float *)malloc(count * sizeof(float));
#else
    float *levels = (float *)malloc(count); //! cause
#endif
    cudaMemcpy(d_levels, levels, count * sizeof(float), cudaMemcpyHostToDevice);
    free(levels);
    return cudaFree(d_levels) != cudaSuccess;
}
