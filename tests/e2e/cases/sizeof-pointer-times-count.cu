//! expect: sizeof-pointer error
//! message: sizeof(d_levels)
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
#ifdef FIXED
    cudaMemset(d_levels, 0, count * sizeof(*d_levels));
#else
    cudaMemset(d_levels, 0, count * sizeof(d_levels)); //! cause
#endif
    return cudaFree(d_levels) != cudaSuccess;
}
