//! expect: size-in-elements warning
// The last launch writes only the first row, which the download does cover.
const int side = 32;

__global__ void fill_row(float *cells, int row) {
    cells[row * side + threadIdx.x] = row;
}

int main() {
    static float cells[side * side];
    float *d_cells;
    cudaMalloc(&d_cells, side * side * sizeof(float));
    for (int row = 0; row < 2 * side; row++)
        fill_row<<<1, side>>>(d_cells, row < side ? row : 0);
#ifdef FIXED
    cudaMemcpy(cells, d_cells, side * side * sizeof(float), cudaMemcpyDeviceToHost);
#else
    cudaMemcpy(cells, d_cells, side * side, cudaMemcpyDeviceToHost); //! cause
#endif
    return cudaFree(d_cells) != cudaSuccess;
}
