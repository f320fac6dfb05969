//! expect: symbol-misuse error
//! message: table
__device__ float table[32];

__global__ void fill(float *out) {
    out[threadIdx.x] = 1;
}

int main() {
#ifdef FIXED
    float *d_table;
    cudaGetSymbolAddress((void **)&d_table, table);
    fill<<<1, 32>>>(d_table);
#else
    fill<<<1, 32>>>(table); //! cause
#endif
    return cudaDeviceSynchronize() != cudaSuccess;
}
