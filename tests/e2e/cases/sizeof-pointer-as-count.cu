//! expect: sizeof-pointer warning
//! message: sizeof(d_levels)
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
#ifdef FIXED
    size_t length = count;
#else
    size_t length = sizeof(d_levels) / sizeof(d_levels[0]); //! cause
#endif
    cudaMemset(d_levels, 0, length * sizeof(float));
    return cudaFree(d_levels) != cudaSuccess;
}
