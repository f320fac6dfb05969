//! expect: use-after-free error
//! message: d_levels
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
    float levels[count] = {};
#ifdef FIXED
    cudaMemcpy(levels, d_levels, sizeof levels, cudaMemcpyDeviceToHost);
    return cudaFree(d_levels) != cudaSuccess;
#else
    cudaFree(d_levels);
    return cudaMemcpy(levels, d_levels, sizeof levels, cudaMemcpyDeviceToHost) != cudaSuccess; //! cause
#endif
}
