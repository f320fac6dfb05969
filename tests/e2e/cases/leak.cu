//! expect: leak warning
//! message: d_levels
//! options: detect_leaks=1
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float)); //! cause
#ifdef FIXED
    cudaFree(d_levels);
#endif
    return cudaDeviceSynchronize() != cudaSuccess;
}
