//! expect: invalid-pointer error
//! message: d_levels
int main() {
    float levels[24] = {};
    float *d_levels = nullptr;
#ifdef FIXED
    cudaMalloc(&d_levels, sizeof levels);
#endif
    return cudaMemcpy(d_levels, levels, sizeof levels, cudaMemcpyHostToDevice) != cudaSuccess; //! cause
}
