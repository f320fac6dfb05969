//! expect: sizeof-pointer error
//! message: sizeof(levels)
//! flags: -Xcompiler -w
static void upload(float *d_levels, const float levels[96]) {
#ifdef FIXED
    cudaMemcpy(d_levels, levels, 96 * sizeof(levels[0]), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_levels, levels, sizeof(levels), cudaMemcpyHostToDevice); //! cause
#endif
}

int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
    float levels[count] = {};
    upload(d_levels, levels);
    return cudaFree(d_levels) != cudaSuccess;
}
