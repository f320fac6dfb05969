//! expect: clean
//! needs: stand-in
//! options: devices=2
// Device 1 uses device 0's memory: a block by peer access, and a pool's by its own access list.
__global__ void clear(int *cells) {
    cells[threadIdx.x] = 0;
}

int main() {
    int *d_block, *d_pooled;
    cudaMemPool_t pool;
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    cudaMalloc(&d_block, 32 * sizeof(int));
    cudaMallocAsync(&d_pooled, 32 * sizeof(int), 0);
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaMemPoolSetAccess(pool, &access, 1);
    cudaDeviceSynchronize();
    cudaSetDevice(1);
    clear<<<1, 32>>>(d_pooled);
    cudaDeviceEnablePeerAccess(0, 0);
    clear<<<1, 32>>>(d_block);
    return cudaDeviceSynchronize() != cudaSuccess;
}
