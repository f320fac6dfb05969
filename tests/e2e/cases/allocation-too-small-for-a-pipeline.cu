//! expect: allocation-too-small error
//! message: `d_in` gets 32768 bytes
//! flags: -arch=compute_80
// The kernel reads only with cp.async, and has leave for more shared memory than a launch gets by default.
#include <cuda_pipeline.h>

const int COUNT = 4096, THREADS = 256;

__global__ void sum_pairs(const float4 *in, float *out) {
    extern __shared__ float4 tile[];
    for (int i = threadIdx.x; i < COUNT; i += THREADS)
        __pipeline_memcpy_async(&tile[i], &in[i], sizeof(float4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x].x + tile[COUNT - 1 - threadIdx.x].w;
}

int main() {
    const size_t bytes = COUNT * sizeof(float4);
#ifdef FIXED
    const size_t room = bytes;
#else
    const size_t room = bytes / 2;
#endif
    float4 *d_in;
    float *d_out;
    cudaMalloc(&d_in, room); //! cause
    cudaMalloc(&d_out, THREADS * sizeof(float));
    cudaMemset(d_in, 0, room);
    cudaFuncSetAttribute(sum_pairs, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    sum_pairs<<<1, THREADS, bytes>>>(d_in, d_out);
    return cudaDeviceSynchronize() != cudaSuccess;
}
