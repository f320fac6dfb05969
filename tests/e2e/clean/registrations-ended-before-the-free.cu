//! expect: clean
// One block is unregistered piece by piece, and another by a reset.
#include <cstdlib>

int main() {
    const size_t half = 8192;
    char *d_bytes, *pieces = (char *)aligned_alloc(4096, 2 * half), *whole = (char *)aligned_alloc(4096, half);
    cudaHostRegister(pieces, half, cudaHostRegisterDefault);
    cudaHostRegister(pieces + half, half, cudaHostRegisterDefault);
    cudaHostRegister(whole, half, cudaHostRegisterDefault);
    cudaHostUnregister(pieces + half);
    cudaHostUnregister(pieces);
    free(pieces);
    cudaDeviceReset();
    free(whole);
    return cudaMalloc(&d_bytes, half) ? 2 : 0;
}
