//! expect: clean
//! options: strict=1
// The two columns span nearly the same addresses, and share no byte.
int main() {
    const size_t side = 16, pitch = side * sizeof(float);
    float *d_grid;
    cudaMalloc(&d_grid, side * pitch);
    cudaMemset(d_grid, 0, side * pitch);
    cudaMemcpy2D(d_grid, pitch, d_grid + side - 2, pitch, sizeof(float), side, cudaMemcpyDeviceToDevice);
    cudaMemcpy2D(d_grid + side - 1, pitch, d_grid + 1, pitch, sizeof(float), side, cudaMemcpyDeviceToDevice);
    return cudaDeviceSynchronize() != cudaSuccess;
}
