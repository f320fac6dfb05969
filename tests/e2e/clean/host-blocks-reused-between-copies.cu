//! expect: clean
// Each staging block lies where earlier ones were freed, and goes as soon as its asynchronous upload returns.
#include <cstdlib>

int main() {
    char *d_bytes;
    cudaMalloc(&d_bytes, 1 << 20);
    for (int round = 0; round < 200; round++) {
        size_t bytes = 16 + (size_t)round * round * 7919 % (1 << (4 + round % 16));
        char *staging = (char *)realloc(calloc(1, bytes / 2), bytes);
        cudaMemcpyAsync(d_bytes, staging + bytes / 4, bytes / 4, cudaMemcpyHostToDevice, 0);
        free(staging);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
