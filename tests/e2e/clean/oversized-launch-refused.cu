//! expect: clean
// The search for the largest block starts with launches that would overrun, if the driver did not refuse them.
__global__ void __launch_bounds__(256) number(int *out) {
    out[threadIdx.x] = threadIdx.x;
}

int main() {
    int *d_out, threads = 4096;
    cudaMalloc(&d_out, 256 * sizeof(int));
    do {
        threads /= 2;
        number<<<1, threads>>>(d_out);
    } while (cudaGetLastError() != cudaSuccess);
    return cudaDeviceSynchronize() != cudaSuccess || threads != 256;
}
