//! expect: double-free error
//! message: d_levels
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
#ifndef FIXED
    float *d_alias = d_levels;
    cudaFree(d_alias);
#endif
    return cudaFree(d_levels) != cudaSuccess; //! cause
}
