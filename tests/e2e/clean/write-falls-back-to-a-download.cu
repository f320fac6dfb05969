//! expect: clean
// A helper takes any kind of memory, and stages it only if the system refuses the address.
#include <unistd.h>

#include <cerrno>
#include <cstdio>

static char staging[1 << 16];

static bool save(int file, const void *data) {
    if (write(file, data, sizeof staging) == sizeof staging)
        return true;
    return errno == EFAULT && cudaMemcpy(staging, data, sizeof staging, cudaMemcpyDefault) == cudaSuccess &&
           save(file, staging);
}

int main() {
    char *d_bytes;
    cudaMalloc(&d_bytes, sizeof staging);
    cudaMemset(d_bytes, 0, sizeof staging);
    return save(fileno(tmpfile()), d_bytes) && cudaFree(d_bytes) == cudaSuccess ? 0 : 2;
}
