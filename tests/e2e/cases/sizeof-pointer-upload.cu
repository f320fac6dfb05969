//! expect: sizeof-pointer error
//! message: weights
#include <cstdlib>

int main() {
    const int count = 200;
    float *weights = (float *)calloc(count, sizeof(float));
    float *d_weights;
    cudaMalloc(&d_weights, count * sizeof(float));
#ifdef FIXED
    cudaMemcpy(d_weights, weights, count * sizeof(*weights), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_weights, weights, sizeof(weights), cudaMemcpyHostToDevice); //! cause
#endif
    free(weights);
    return cudaFree(d_weights) != cudaSuccess;
}
