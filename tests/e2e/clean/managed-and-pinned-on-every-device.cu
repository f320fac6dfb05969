//! expect: clean
//! options: devices=2
// Managed and pinned memory belong to no one device, and a copy may cross between two with no peer access.
__global__ void clear(int *cells) {
    cells[threadIdx.x] = 0;
}

int main() {
    int devices, *managed, *pinned, *d_first, *d_last;
    cudaGetDeviceCount(&devices);
    cudaMallocManaged(&managed, 32 * sizeof(int));
    cudaHostAlloc(&pinned, 32 * sizeof(int), cudaHostAllocPortable);
    cudaMalloc(&d_first, 32 * sizeof(int));
    cudaSetDevice(devices - 1);
    cudaMalloc(&d_last, 32 * sizeof(int));
    clear<<<1, 32>>>(managed);
    clear<<<1, 32>>>(pinned);
    clear<<<1, 32>>>(d_last);
    cudaMemcpy(d_first, d_last, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
    return cudaDeviceSynchronize() != cudaSuccess;
}
