//! expect: bad-free error
//! message: pinned
int main() {
    int *tallies;
    cudaMallocHost(&tallies, 64 * sizeof(int));
#ifdef FIXED
    return cudaFreeHost(tallies) != cudaSuccess;
#else
    return cudaFree(tallies) != cudaSuccess; //! cause
#endif
}
