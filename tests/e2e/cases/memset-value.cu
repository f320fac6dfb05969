//! expect: memset-value warning
//! message: makes each int -1
#include <climits>

int main() {
    int *d_distances;
    cudaMalloc(&d_distances, 64 * sizeof(int));
#ifdef FIXED
    cudaMemset(d_distances, 0x7f, 64 * sizeof(int));
#else
    cudaMemset(d_distances, INT_MAX, 64 * sizeof(int)); //! cause
#endif
    return cudaFree(d_distances) != cudaSuccess;
}
