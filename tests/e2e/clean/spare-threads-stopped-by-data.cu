//! expect: clean
// Each kernel has threads to spare, and something other than a count among its arguments stops them.
__constant__ int limit = 100;

__global__ void up_to_constant(int *out) {
    if (threadIdx.x < limit)
        out[threadIdx.x] = 1;
}

__global__ void up_to_stored(int *out, const int *count) {
    if (threadIdx.x < *count)
        out[threadIdx.x] = 2;
}

__global__ void wrapping(int *out, unsigned count) {
    atomicAdd(&out[threadIdx.x % count], 1);
}

__global__ void to_float_bound(int *out, float length) {
    if (threadIdx.x * 0.5f < length)
        out[threadIdx.x] = 3;
}

int main() {
    int count = 100, *d_out, *d_count;
    cudaMalloc(&d_out, count * sizeof(int));
    cudaMalloc(&d_count, sizeof count);
    cudaMemcpy(d_count, &count, sizeof count, cudaMemcpyHostToDevice);
    up_to_constant<<<1, 256>>>(d_out);
    up_to_stored<<<1, 256>>>(d_out, d_count);
    wrapping<<<1, 256>>>(d_out, count);
    to_float_bound<<<1, 256>>>(d_out, 50);
    return cudaDeviceSynchronize() != cudaSuccess;
}
