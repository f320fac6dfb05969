//! expect: device-pointer-as-host warning
//! message: d_front
int main() {
    const size_t bytes = 640 * sizeof(short);
    short *d_front, *d_back;
    cudaMalloc(&d_front, bytes);
    cudaMalloc(&d_back, bytes);
    cudaMemset(d_back, 0, bytes);
#ifdef FIXED
    cudaMemcpy(d_front, d_back, bytes, cudaMemcpyDeviceToDevice);
#else
    cudaMemcpy(d_front, d_back, bytes, cudaMemcpyDeviceToHost); //! cause
#endif
    cudaFree(d_back);
    return cudaFree(d_front) != cudaSuccess;
}
