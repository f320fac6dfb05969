//! expect: results-overwritten warning
//! message: kernel `square` puts its results in `h_out`
__global__ void square(const int *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x];
}

int main() {
    int in[64] = {3}, *d_in, *d_out, *h_out;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof in);
    cudaMallocHost(&h_out, sizeof in);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
#ifdef FIXED
    square<<<1, 64>>>(d_in, d_out);
#else
    square<<<1, 64>>>(d_in, h_out); //! cause
#endif
    return cudaMemcpy(h_out, d_out, sizeof in, cudaMemcpyDeviceToHost) != cudaSuccess;
}
