//! expect: double-free error
//! message: cudaDeviceReset
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
#ifndef FIXED
    cudaDeviceReset();
#endif
    return cudaFree(d_levels) != cudaSuccess; //! cause
}
