//! expect: bad-free error
//! message: 16 bytes into
int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
#ifndef FIXED
    d_levels += 4;
#endif
    return cudaFree(d_levels) != cudaSuccess; //! cause
}
