//! expect: clean
// A forked child frees its own copy of a registered block. The parent frees it last of all, where it can do no harm.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

int main() {
    const size_t bytes = 8192;
    char *d_bytes, *h_bytes = (char *)aligned_alloc(4096, bytes);
    cudaMalloc(&d_bytes, bytes);
    cudaMemset(d_bytes, 0, bytes);
    cudaHostRegister(h_bytes, bytes, cudaHostRegisterDefault);
    if (fork() == 0) {
        free(h_bytes);
        _exit(0);
    }
    wait(nullptr);
    cudaMemcpy(h_bytes, d_bytes, bytes, cudaMemcpyDeviceToHost);
    free(h_bytes);
    return cudaFree(d_bytes) ? 2 : 0;
}
