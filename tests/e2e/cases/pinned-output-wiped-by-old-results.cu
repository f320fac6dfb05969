//! expect: results-overwritten warning
//! message: kernel `by_product` puts its results in `h_out`
// The second variant passes its check on the first one's results.
__global__ void by_sum(const int *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x] + in[threadIdx.x];
}

__global__ void by_product(const int *in, int *out) {
    out[threadIdx.x] = 2 * in[threadIdx.x];
}

int main() {
    int in[64] = {3}, *d_in, *d_out, *h_out;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof in);
    cudaMallocHost(&h_out, sizeof in);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    by_sum<<<1, 64>>>(d_in, d_out);
    cudaMemcpy(h_out, d_out, sizeof in, cudaMemcpyDeviceToHost);
    int first = h_out[0];
#ifdef FIXED
    by_product<<<1, 64>>>(d_in, d_out);
#else
    by_product<<<1, 64>>>(d_in, h_out); //! cause
#endif
    cudaMemcpy(h_out, d_out, sizeof in, cudaMemcpyDeviceToHost);
    return h_out[0] != first;
}
