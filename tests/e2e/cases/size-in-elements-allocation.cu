//! expect: size-in-elements error
//! message: cudaMalloc
int main() {
    const int count = 96;
    float levels[count] = {};
    float *d_levels;
#ifdef FIXED
    cudaMalloc(&d_levels, count * sizeof(float));
#else
    cudaMalloc(&d_levels, count); //! cause
#endif
    cudaMemcpy(d_levels, levels, sizeof levels, cudaMemcpyHostToDevice);
    return cudaFree(d_levels) != cudaSuccess;
}
