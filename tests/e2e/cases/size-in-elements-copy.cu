//! expect: size-in-elements error
//! message: `count`
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
    float levels[count] = {};
#ifdef FIXED
    cudaMemcpy(d_levels, levels, count * sizeof(float), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_levels, levels, count, cudaMemcpyHostToDevice); //! cause
#endif
    return cudaFree(d_levels) != cudaSuccess;
}
