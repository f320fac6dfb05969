//! expect: kernel-host-pointer error
//! message: darken
#include <cstdlib>

__global__ void darken(unsigned char *pixels) {
    pixels[threadIdx.x] /= 2;
}

int main() {
    unsigned char *pixels = (unsigned char *)calloc(128, 1);
    unsigned char *d_pixels;
    cudaMalloc(&d_pixels, 128);
    cudaMemcpy(d_pixels, pixels, 128, cudaMemcpyHostToDevice);
#ifdef FIXED
    darken<<<1, 128>>>(d_pixels);
#else
    darken<<<1, 128>>>(pixels); //! cause
#endif
    return cudaDeviceSynchronize() != cudaSuccess;
}
