//! expect: sizeof-pointer error
//! message: sizeof(levels)
static void upload(void *target, const void *source, size_t bytes) {
    cudaMemcpy(target, source, bytes, cudaMemcpyHostToDevice);
}

int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
    float *levels = new float[count]();
#ifdef FIXED
    upload(d_levels, levels, count * sizeof(*levels));
#else
    upload(d_levels, levels, sizeof(levels)); //! cause
#endif
    delete[] levels;
    return cudaFree(d_levels) != cudaSuccess;
}
