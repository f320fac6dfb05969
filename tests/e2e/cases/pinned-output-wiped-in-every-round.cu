//! expect: results-overwritten warning
//! message: kernel `step` puts its results in `h_state`
__global__ void step(int *state) {
    state[threadIdx.x] += threadIdx.x;
}

int main() {
    const size_t size = 64 * sizeof(int);
    int *d_state, *h_state;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&d_state, size);
    cudaMallocHost(&h_state, size);
    cudaMemsetAsync(d_state, 0, size, stream);
    step<<<1, 64, 0, stream>>>(d_state);
    for (int round = 0; round < 20; round++) {
#ifdef FIXED
        step<<<1, 64, 0, stream>>>(d_state);
#else
        step<<<1, 64, 0, stream>>>(h_state); //! cause
#endif
        cudaMemcpyAsync(h_state, d_state, size, cudaMemcpyDeviceToHost, stream);
    }
    cudaStreamSynchronize(stream);
    return h_state[1] != 21;
}
