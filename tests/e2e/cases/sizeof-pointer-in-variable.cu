//! expect: sizeof-pointer error
//! message: sizeof(levels)
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
    float *levels = new float[count]();
#ifdef FIXED
    size_t bytes = count * sizeof(*levels);
#else
    size_t bytes = sizeof(levels); //! cause
#endif
    cudaMemcpy(d_levels, levels, bytes, cudaMemcpyHostToDevice);
    delete[] levels;
    return cudaFree(d_levels) != cudaSuccess;
}
