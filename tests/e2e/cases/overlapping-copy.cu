//! expect: overlapping-copy warning
//! message: 4 bytes further on
int main() {
    const size_t kept = 99 * sizeof(int);
    int *d_queue, *d_spare;
    cudaMalloc(&d_queue, 100 * sizeof(int));
    cudaMalloc(&d_spare, kept);
    cudaMemset(d_queue, 0, kept);
#ifdef FIXED
    cudaMemcpy(d_spare, d_queue, kept, cudaMemcpyDeviceToDevice);
    cudaMemcpy(d_queue + 1, d_spare, kept, cudaMemcpyDeviceToDevice);
#else
    cudaMemcpy(d_queue + 1, d_queue, kept, cudaMemcpyDeviceToDevice); //! cause
#endif
    return cudaDeviceSynchronize() != cudaSuccess;
}
