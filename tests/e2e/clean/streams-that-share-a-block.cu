//! expect: clean
// Unordered work on one block: its own rows, its own elements, atomics, reads, and the same values twice.
__global__ void every_other(int *values, int first) {
    values[2 * threadIdx.x + first] = first;
}

__global__ void count(int *total, const int *values) {
    atomicAdd(total, values[threadIdx.x]);
}

int main() {
    int values[64], total = 0, *d_values, *d_total;
    cudaStream_t streams[2];
    cudaMalloc(&d_values, sizeof values);
    cudaMalloc(&d_total, sizeof total);
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    cudaMemset(d_total, 0, sizeof total);
    for (int s = 0; s < 2; s++) // the left and the right half of each of 8 rows
        cudaMemset2DAsync(d_values + 4 * s, 8 * sizeof(int), s, 4 * sizeof(int), 8, streams[s]);
    cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost);
    for (int s = 0; s < 2; s++)
        cudaMemsetAsync(d_values, 0, sizeof values, streams[s]);
    cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost);
    for (int s = 0; s < 2; s++)
        every_other<<<1, 32, 0, streams[s]>>>(d_values, s);
    cudaDeviceSynchronize();
    for (int s = 0; s < 2; s++)
        count<<<1, 64, 0, streams[s]>>>(d_total, d_values);
    cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost);
    return total != 64;
}
