//! expect: clean
// A benchmark runs one kernel and one pair of copies on several streams, and only then computes what it checks.
__global__ void step(float *values) {
    values[threadIdx.x] += 1;
}

int main() {
    const size_t bytes = 256 * sizeof(float);
    float *host, *d_values;
    cudaStream_t streams[4];
    cudaMallocHost(&host, bytes);
    cudaMalloc(&d_values, bytes);
    cudaMemset(d_values, 0, bytes);
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    for (cudaStream_t stream : streams)
        step<<<1, 256, 0, stream>>>(d_values);
    cudaDeviceSynchronize();
    cudaMemset(d_values, 0, bytes);
    cudaMemcpyAsync(d_values, host, bytes, cudaMemcpyHostToDevice, streams[0]);
    cudaMemcpyAsync(host, d_values, bytes, cudaMemcpyDeviceToHost, streams[1]);
    cudaDeviceSynchronize();

    cudaMemset(d_values, 0, bytes);
    step<<<1, 256>>>(d_values);
    cudaMemcpy(host, d_values, bytes, cudaMemcpyDeviceToHost);
    return host[255] != 1;
}
