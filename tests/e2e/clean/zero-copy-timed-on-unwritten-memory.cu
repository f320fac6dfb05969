//! expect: clean
// The benchmark fetches a result only to keep the kernel from being optimised away, and then times a download.
__global__ void ramp(int *out) {
    out[threadIdx.x] = threadIdx.x;
}

__global__ void sum(const int *in, int *total) {
    atomicAdd(total, in[threadIdx.x]);
}

int main() {
    const int count = 64;
    int total, *d_total, *d_buffer, *h_buffer;
    cudaMalloc(&d_total, sizeof total);
    cudaMalloc(&d_buffer, count * sizeof(int));
    cudaMallocHost(&h_buffer, count * sizeof(int));
    cudaMemset(d_total, 0, sizeof total);
    ramp<<<1, count>>>(d_buffer);
    sum<<<1, count>>>(d_buffer, d_total);
    sum<<<1, count>>>(h_buffer, d_total);
    cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost);
    return cudaMemcpy(h_buffer, d_buffer, count * sizeof(int), cudaMemcpyDeviceToHost) != cudaSuccess;
}
