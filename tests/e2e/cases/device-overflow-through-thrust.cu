//! expect: device-overflow error
//! message: 384
#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <vector>

int main() {
    const int count = 96;
    float *d_levels;
    cudaMalloc(&d_levels, count * sizeof(float));
#ifdef FIXED
    std::vector<float> levels(count);
#else
    std::vector<float> levels(2 * count);
#endif
    try {
        thrust::copy(levels.data(), levels.data() + levels.size(), thrust::device_pointer_cast(d_levels)); //! cause
    } catch (const std::exception &) {
        return 1;
    }
    return cudaFree(d_levels) != cudaSuccess;
}
