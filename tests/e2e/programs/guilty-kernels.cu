// Kernels of common shapes, each of which follows a host pointer of its own.
#include <cstdlib>

struct Matrix {
    int width;
    float *elements;
};

#define KERNEL(name) __global__ void name(const float *bad, float *good, int n)
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(grid_stride) {
    for (size_t i = INDEX; i < n; i += gridDim.x * blockDim.x)
        good[i] = 2 * bad[i];
}
KERNEL(reduction) {
    __shared__ float part[32];
    part[threadIdx.x] = good[INDEX];
    for (int step = blockDim.x / 2; step; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            part[threadIdx.x] += part[threadIdx.x + step];
    }
    if (threadIdx.x == 0)
        atomicAdd((float *)bad, part[0]);
}
KERNEL(stencil) {
    int i = INDEX;
    if (i > 0 && i < n - 1)
        good[i] = bad[i - 1] + bad[i + 1];
}
KERNEL(after_a_branch_on_data) {
    float x = good[INDEX];
    while (x > 1)
        x = sqrtf(x) - 1;
    good[INDEX] = x + bad[INDEX];
}
KERNEL(gather) {
    good[INDEX] = bad[((int *)good)[INDEX] * n + 1];
}
KERNEL(vectorised) {
    ((float4 *)good)[INDEX] = __ldg((const float4 *)bad + min(INDEX, n));
}

__device__ float element(Matrix m, int row, int column) {
    return m.elements[row * m.width + column];
}
__global__ void tiled(Matrix a, Matrix c) {
    __shared__ float tile[8][8];
    float sum = 0;
    for (int t = 0; t < a.width / 8; t++) {
        tile[threadIdx.y][threadIdx.x] = element(a, threadIdx.y, 8 * t + threadIdx.x);
        __syncthreads();
        for (int k = 0; k < 8; k++)
            sum += tile[threadIdx.y][k] * tile[k][threadIdx.x];
        __syncthreads();
    }
    c.elements[threadIdx.y * c.width + threadIdx.x] = sum;
}

int main() {
    float *good, *host[7];
    for (float *&each : host)
        each = (float *)calloc(1024, sizeof(float));
    cudaMalloc(&good, 1024 * sizeof(float));
    grid_stride<<<2, 32>>>(host[0], good, 64);
    reduction<<<2, 32>>>(host[1], good, 64);
    stencil<<<2, 32>>>(host[2], good, 64);
    after_a_branch_on_data<<<2, 32>>>(host[3], good, 64);
    gather<<<2, 32>>>(host[4], good, 64);
    vectorised<<<2, 32>>>(host[5], good, 64);
    tiled<<<1, dim3(8, 8)>>>(Matrix{16, host[6]}, Matrix{16, good});
    cudaDeviceSynchronize();
}
