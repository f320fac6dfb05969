// Device code of many kinds, which nvcc turns into the fuzzers' first inputs.
struct Row {
    int length;
    float *cells;
};

__device__ int table[4] = {1, 2, 3, 4};
__constant__ float *scale;

__noinline__ __device__ float total(Row row, int step) {
    float sum = 0;
    for (int i = 0; i < row.length && sum < 100; i += step)
        sum += row.cells[i];
    return sum;
}

extern "C" __global__ void seed(const Row *rows, float *out, long count, const float *bias) {
    __shared__ float partial[64];
    int order[4] = {table[0], 0, 2, 1};
    long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    partial[threadIdx.x] = total(rows[order[i % 4]], 1 + i / 7) * (bias ? bias[i] : *scale);
    __syncthreads();
    atomicAdd(out, partial[threadIdx.x ^ 1]);
}
