//! expect: clean
// The program learns whether the host can read a pointer from write's EFAULT.
#include <unistd.h>

#include <cerrno>

static bool is_readable(const void *address) {
    int ends[2];
    return pipe(ends) == 0 && (write(ends[1], address, 1) == 1 || errno != EFAULT);
}

int main() {
    char *d_bytes;
    cudaMalloc(&d_bytes, 64);
    if (is_readable(d_bytes))
        return 2;
    return cudaMemset(d_bytes, 0, 64) ? 2 : 0;
}
