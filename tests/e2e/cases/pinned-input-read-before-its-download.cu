//! expect: uninitialized-device-memory warning
//! needs: cpu
//! message: nothing has written `h_totals` when kernel `spread` calculates with it
//! fix: Give the kernel `d_totals` in place of `h_totals`
__global__ void total(const int *rows, int *totals) {
    totals[threadIdx.x] = rows[2 * threadIdx.x] + rows[2 * threadIdx.x + 1];
}

__global__ void spread(int *rows, const int *totals) {
    rows[2 * blockIdx.x + threadIdx.x] += totals[blockIdx.x];
}

int main() {
    const int count = 48;
    int rows[2 * count] = {1, 2}, *d_rows, *d_totals, *h_totals;
    cudaMalloc(&d_rows, sizeof rows);
    cudaMalloc(&d_totals, count * sizeof(int));
    cudaMallocHost(&h_totals, count * sizeof(int));
    cudaMemcpy(d_rows, rows, sizeof rows, cudaMemcpyHostToDevice);
    total<<<1, count>>>(d_rows, d_totals);
#ifdef FIXED
    spread<<<count, 2>>>(d_rows, d_totals);
#else
    spread<<<count, 2>>>(d_rows, h_totals); //! cause
#endif
    cudaMemcpy(rows, d_rows, sizeof rows, cudaMemcpyDeviceToHost);
    cudaMemcpy(h_totals, d_totals, count * sizeof(int), cudaMemcpyDeviceToHost);
    return rows[0] != 1 + h_totals[0];
}
