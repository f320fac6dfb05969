//! expect: clean
//! options: strict=1
// A maximum of floats is found with an integer atomic, and floats are fetched as bit patterns.
__global__ void largest(const float *values, int *best, float *halves) {
    atomicMax(best, __float_as_int(values[threadIdx.x]));
    halves[threadIdx.x] = values[threadIdx.x] / 2;
}

int main() {
    float values[32] = {1, 9, 4}, best = 0;
    unsigned bits[32];
    float *d_values, *d_best, *d_halves;
    cudaMalloc(&d_values, sizeof values);
    cudaMalloc(&d_best, sizeof best);
    cudaMalloc(&d_halves, sizeof values);
    cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemcpy(d_best, &best, sizeof best, cudaMemcpyHostToDevice);
    largest<<<1, 32>>>(d_values, (int *)d_best, d_halves);
    cudaMemcpy(&best, d_best, sizeof best, cudaMemcpyDeviceToHost);
    cudaMemcpy(bits, d_halves, sizeof bits, cudaMemcpyDeviceToHost);
    return best != 9 || bits[2] != 0x40000000;
}
