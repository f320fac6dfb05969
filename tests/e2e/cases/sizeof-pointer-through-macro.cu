//! expect: sizeof-pointer error
//! message: sizeof(levels)
#define UPLOAD(target, source, bytes) cudaMemcpy(target, source, bytes, cudaMemcpyHostToDevice)

int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
    float *levels = new float[count]();
#ifdef FIXED
    UPLOAD(d_levels, levels, count * sizeof(*levels));
#else
    UPLOAD(d_levels, levels, sizeof(levels)); //! cause
#endif
    delete[] levels;
    return cudaFree(d_levels) != cudaSuccess;
}
