//! expect: use-after-free error
//! message: d_out
__global__ void fill(float *out) {
    out[threadIdx.x] = 1;
}

int main() {
    float *d_out;
    cudaMalloc(&d_out, 32 * sizeof(float));
#ifndef FIXED
    cudaFree(d_out);
#endif
    fill<<<1, 32>>>(d_out); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}
