//! expect: type-mismatch error
//! message: `rows`
__global__ void negate(float *cells) {
    cells[threadIdx.x] = 1 - cells[threadIdx.x];
}

int main() {
    float top[2] = {1, 2}, bottom[2] = {3, 4};
    float *rows[2] = {top, bottom};
    float *d_cells;
    cudaMalloc(&d_cells, 4 * sizeof(float));
#ifdef FIXED
    for (int row = 0; row < 2; row++)
        cudaMemcpy(d_cells + 2 * row, rows[row], 2 * sizeof(float), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_cells, rows, 4 * sizeof(float), cudaMemcpyHostToDevice); //! cause
#endif
    negate<<<1, 4>>>(d_cells);
    cudaMemcpy(top, d_cells, sizeof top, cudaMemcpyDeviceToHost);
    return top[1] != -1;
}
