//! expect: kernel-host-pointer error
//! message: level
#ifdef FIXED
__global__ void fill(float *out, float value) {
    out[threadIdx.x] = value;
}
#else
__global__ void fill(float *out, const float &value) {
    out[threadIdx.x] = value;
}
#endif

int main() {
    float *d_out;
    cudaMalloc(&d_out, 32 * sizeof(float));
    float level = 2;
    fill<<<1, 32>>>(d_out, level); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}
