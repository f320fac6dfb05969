//! expect: bad-free error
//! message: managed
int main() {
    int *tallies;
    cudaMallocManaged(&tallies, 64 * sizeof(int));
#ifdef FIXED
    cudaFree(tallies);
#else
    delete[] tallies; //! cause
#endif
    return cudaDeviceSynchronize() != cudaSuccess;
}
