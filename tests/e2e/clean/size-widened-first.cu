//! expect: clean
// Products above 32 bits that are worked out in 64, and then brought down.
#include <cstddef>

int main(int argc, char **) {
    int rows = 70000 + argc, columns = 70000;
    size_t cells = (size_t)rows * columns;
    char *d_sample, *d_bits;
    cudaMalloc(&d_sample, cells / 65536 * sizeof(float));
    cudaMalloc(&d_bits, (1ULL * rows * columns) >> 20);
    return cudaFree(d_sample) != cudaSuccess || cudaFree(d_bits) != cudaSuccess;
}
