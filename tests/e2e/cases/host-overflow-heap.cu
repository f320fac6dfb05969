//! expect: host-overflow error
//! message: samples
#include <cstdlib>

int main() {
    float *samples = (float *)calloc(100, sizeof(float));
    float *d_samples;
    cudaMalloc(&d_samples, 128 * sizeof(float));
#ifdef FIXED
    cudaMemcpy(d_samples, samples, 100 * sizeof(float), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_samples, samples, 128 * sizeof(float), cudaMemcpyHostToDevice); //! cause
#endif
    free(samples);
    return cudaFree(d_samples) != cudaSuccess;
}
