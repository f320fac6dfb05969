//! expect: shallow-copy error
// Neither kernel writes the struct, so what was uploaded is still there after a launch and after a barrier.
#include <cstdlib>

struct Series {
    float *values;
    int count;
};

__global__ void measure(Series *series, int *count) {
    *count = series->count;
}

__global__ void clear(Series *series) {
    __shared__ float start;
    if (threadIdx.x == 0)
        start = 1;
    __syncthreads();
    series->values[threadIdx.x] = start;
}

int main() {
    Series series = {(float *)malloc(32 * sizeof(float)), 32}, *d_series;
    int *d_count;
    cudaMalloc(&d_series, sizeof series);
    cudaMalloc(&d_count, sizeof(int));
#ifdef FIXED
    free(series.values);
    series.values = nullptr;
    cudaMalloc(&series.values, 32 * sizeof(float));
#endif
    cudaMemcpy(d_series, &series, sizeof series, cudaMemcpyHostToDevice); //! cause
    measure<<<1, 1>>>(d_series, d_count);
    clear<<<1, 32>>>(d_series);
    return cudaDeviceSynchronize() != cudaSuccess;
}
