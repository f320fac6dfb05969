//! expect: clean
//! options: strict=1
// Each value is one byte over and over, so it comes out as it is written.
int main() {
    int *d_costs;
    float *d_sums;
    cudaMalloc(&d_costs, 64 * sizeof(int));
    cudaMalloc(&d_sums, 64 * sizeof(float));
    cudaMemset(d_costs, -1, 64 * sizeof(int));
    cudaMemset(d_costs, 0xffffffff, 64 * sizeof(int));
    cudaMemset(d_costs, 0x3f3f3f3f, 64 * sizeof(int));
    cudaMemset(d_costs, 127, 64 * sizeof(int));
    cudaMemset(d_sums, 0.0f, 64 * sizeof(float));
    float zero = 0;
    cudaMemset(d_sums, zero, 64 * sizeof(float));
    return cudaDeviceSynchronize() != cudaSuccess;
}
