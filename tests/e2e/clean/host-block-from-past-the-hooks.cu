//! expect: clean
// The C library's own entry point gives a block that ptrguard never sees, where one that it did see was freed.
#include <cstdlib>

extern "C" void *__libc_calloc(size_t count, size_t size);

int main() {
    const size_t bytes = 3000;
    char *d_bytes;
    cudaMalloc(&d_bytes, bytes);
    void *volatile seen = malloc(bytes);
    free(seen);
    return cudaMemcpy(d_bytes, __libc_calloc(1, bytes), bytes, cudaMemcpyHostToDevice) ? 2 : 0;
}
