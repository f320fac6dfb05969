// Exits 0 if there is a GPU. If a default build cannot run on it, as when the driver is older than the toolkit and
// cannot compile its PTX, prints the nvcc flag that helps.
#include <cstdio>

__global__ void nothing() {}

int main() {
    cudaDeviceProp device;
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess)
        return 1;
    nothing<<<1, 1>>>();
    if (cudaGetLastError() != cudaSuccess)
        printf("-arch=sm_%d%d\n", device.major, device.minor);
    return 0;
}
