//! expect: malloc-by-value error
//! message: buffer
#ifdef FIXED
static void reserve(float *&buffer, int count) {
#else
static void reserve(float *buffer, int count) {
#endif
    cudaMalloc(&buffer, count * sizeof(float)); //! cause
}

int main() {
    float heights[50] = {};
    float *d_heights = nullptr;
    reserve(d_heights, 50);
    cudaError_t result = cudaMemcpy(d_heights, heights, sizeof heights, cudaMemcpyHostToDevice);
    cudaFree(d_heights);
    return result != cudaSuccess;
}
