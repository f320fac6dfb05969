//! expect: host-pointer-as-device error
//! message: bins
int main() {
    int *bins = new int[256];
    int *d_bins;
    cudaMalloc(&d_bins, 256 * sizeof(int));
#ifdef FIXED
    cudaMemset(d_bins, 0, 256 * sizeof(int));
#else
    cudaMemset(bins, 0, 256 * sizeof(int)); //! cause
#endif
    cudaMemcpy(bins, d_bins, 256 * sizeof(int), cudaMemcpyDeviceToHost);
    int last = bins[255];
    delete[] bins;
    cudaFree(d_bins);
    return last != 0;
}
