//! expect: shallow-copy error
//! message: coefficients
#include <cstdlib>

struct Polynomial {
    int degree;
    float *coefficients;
};

__global__ void differentiate(Polynomial *polynomial) {
    polynomial->coefficients[threadIdx.x] *= threadIdx.x;
}

int main() {
    Polynomial cubic = {3, (float *)calloc(4, sizeof(float))};
    Polynomial *d_cubic;
    cudaMalloc(&d_cubic, sizeof(Polynomial));
#ifdef FIXED
    Polynomial staged = cubic;
    cudaMalloc(&staged.coefficients, 4 * sizeof(float));
    cudaMemcpy(staged.coefficients, cubic.coefficients, 4 * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_cubic, &staged, sizeof(Polynomial), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_cubic, &cubic, sizeof(Polynomial), cudaMemcpyHostToDevice); //! cause
#endif
    differentiate<<<1, 4>>>(d_cubic);
    return cudaDeviceSynchronize() != cudaSuccess;
}
