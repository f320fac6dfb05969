//! expect: size-overflow error
//! message: is 4299161600, which does not fit in 32 bits: cudaMalloc is given 4194304
__global__ void mark(char *pages) {
    pages[(size_t)blockIdx.x << 20] = 1;
}

int main(int argc, char **) {
    unsigned megabytes = 4099 + argc;
    char *d_pages;
#ifdef FIXED
    size_t bytes = (size_t)megabytes * 1024 * 1024;
#else
    unsigned bytes = megabytes * 1024 * 1024;
#endif
    cudaMalloc(&d_pages, bytes); //! cause
    mark<<<megabytes, 1>>>(d_pages);
    return cudaFree(d_pages) != cudaSuccess;
}
