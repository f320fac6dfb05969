//! expect: host-deref-device error
//! message: d_label
#include <cstring>

int main(int, char **argv) {
    size_t bytes = strlen(argv[0]) + 1;
    char *d_label;
    cudaMalloc(&d_label, bytes);
#ifdef FIXED
    cudaMemcpy(d_label, argv[0], bytes, cudaMemcpyHostToDevice);
#else
    memcpy(d_label, argv[0], bytes); //! cause
#endif
    return cudaFree(d_label) != cudaSuccess;
}
