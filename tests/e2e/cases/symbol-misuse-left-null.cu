//! expect: symbol-misuse error
//! message: `d_scores` is a device variable
__device__ float *d_scores;

__global__ void clear() {
    d_scores[threadIdx.x] = 0;
}

int main() {
#ifdef FIXED
    float *scores;
    cudaMalloc(&scores, 32 * sizeof(float));
    cudaMemcpyToSymbol(d_scores, &scores, sizeof scores);
#else
    cudaMalloc(&d_scores, 32 * sizeof(float)); //! cause
#endif
    clear<<<1, 32>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
