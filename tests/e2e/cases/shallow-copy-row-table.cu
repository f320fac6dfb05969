//! expect: shallow-copy error
//! message: rows
//! flags: -cudart shared
__global__ void set_diagonal(int **rows) {
    rows[threadIdx.x][threadIdx.x] = 1;
}

int main() {
    const int order = 6;
    int *rows[order];
    for (int i = 0; i < order; i++) {
#ifdef FIXED
        cudaMalloc(&rows[i], order * sizeof(int));
#else
        rows[i] = new int[order];
#endif
    }
    int **d_rows;
    cudaMalloc(&d_rows, sizeof rows);
    cudaMemcpy(d_rows, rows, sizeof rows, cudaMemcpyHostToDevice); //! cause
    set_diagonal<<<1, order>>>(d_rows);
    return cudaDeviceSynchronize() != cudaSuccess;
}
