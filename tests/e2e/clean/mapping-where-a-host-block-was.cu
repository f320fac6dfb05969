//! expect: clean
// A large block goes back to the system, and the program maps memory of its own at the same address.
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

int main() {
    const size_t bytes = 64 << 20, page = 4096;
    char *d_page;
    cudaMalloc(&d_page, page);
    char *volatile block = (char *)malloc(bytes);
    uintptr_t was = (uintptr_t)block;
    free(block);
    void *mapped = mmap((void *)(was & -page), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return cudaMemcpy(d_page, (char *)mapped + was % page, page, cudaMemcpyHostToDevice) ? 2 : 0;
}
