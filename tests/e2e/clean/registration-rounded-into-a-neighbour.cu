//! expect: clean
// A range is rounded down to a page, and so begins in another block. That block is not the one being pinned.
#include <cstdint>
#include <cstdlib>

int main() {
    const size_t page = 4096, bytes = 5 * page;
    char *d_bytes, *neighbour = (char *)malloc(bytes), *samples = (char *)calloc(1, bytes);
    char *start = (char *)((uintptr_t)samples & -page);
    cudaMalloc(&d_bytes, bytes);
    cudaHostRegister(start, samples + bytes - start, cudaHostRegisterDefault);
    free(neighbour);
    cudaMemcpy(d_bytes, samples, bytes, cudaMemcpyHostToDevice);
    return cudaHostUnregister(start) ? 2 : 0;
}
