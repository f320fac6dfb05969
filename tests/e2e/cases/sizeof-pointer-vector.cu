//! expect: sizeof-pointer error
//! message: container
#include <vector>

int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
    std::vector<float> levels(count);
#ifdef FIXED
    cudaMemcpy(d_levels, levels.data(), levels.size() * sizeof(levels[0]), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_levels, levels.data(), sizeof(levels), cudaMemcpyHostToDevice); //! cause
#endif
    return cudaFree(d_levels) != cudaSuccess;
}
