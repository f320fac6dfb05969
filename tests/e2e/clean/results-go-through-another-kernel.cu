//! expect: clean
//! options: strict=1
// The uploaded block's new values reach the host only as what a second kernel leaves in managed memory.
__global__ void number(int *values) {
    values[threadIdx.x] = threadIdx.x;
}

__global__ void take_last(const int *values, int *last) {
    *last = values[31];
}

int main() {
    int values[32] = {};
    int *d_values, *last;
    cudaMalloc(&d_values, sizeof values);
    cudaMallocManaged(&last, sizeof(int));
    cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice);
    number<<<1, 32>>>(d_values);
    take_last<<<1, 1>>>(d_values, last);
    cudaDeviceSynchronize();
    return *last != 31;
}
