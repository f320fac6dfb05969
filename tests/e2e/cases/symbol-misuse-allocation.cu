//! expect: symbol-misuse error
//! message: d_levels
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
    float levels[count] = {};
#ifdef FIXED
    cudaMemcpy(d_levels, levels, sizeof levels, cudaMemcpyHostToDevice);
#else
    cudaMemcpyToSymbol(d_levels, levels, sizeof levels); //! cause
#endif
    return cudaFree(d_levels) != cudaSuccess;
}
