//! expect: kernel-host-pointer error
//! message: calls it
typedef float (*Curve)(float);
__host__ __device__ float square(float x) {
    return x * x;
}
__device__ Curve square_on_device = square;

__global__ void plot(float *out, Curve curve) {
    out[threadIdx.x] = curve(threadIdx.x);
}

int main() {
    float *d_out;
    cudaMalloc(&d_out, 32 * sizeof(float));
    Curve curve = square;
#ifdef FIXED
    cudaMemcpyFromSymbol(&curve, square_on_device, sizeof curve);
#endif
    plot<<<1, 32>>>(d_out, curve); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}
