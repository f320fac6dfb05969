//! expect: shallow-copy error
//! message: weights
__constant__ float *d_weights;

__global__ void clear() {
    d_weights[threadIdx.x] = 0;
}

int main() {
    float *weights;
#ifdef FIXED
    cudaMalloc(&weights, 32 * sizeof(float));
#else
    weights = new float[32];
#endif
    cudaMemcpyToSymbol(d_weights, &weights, sizeof weights); //! cause
    clear<<<1, 32>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
