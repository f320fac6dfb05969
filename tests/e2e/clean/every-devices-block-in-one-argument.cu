//! expect: clean
//! options: devices=2
// Each kernel is given the blocks of both devices, and uses its own.
struct Halves {
    int *first, *second;
};

__global__ void clear_own(Halves halves, int device) {
    if (device == 0)
        halves.first[threadIdx.x] = 0;
    else
        halves.second[threadIdx.x] = 1;
}

int main() {
    int devices;
    Halves halves;
    cudaGetDeviceCount(&devices);
    cudaMalloc(&halves.first, 32 * sizeof(int));
    cudaSetDevice(devices > 1);
    cudaMalloc(&halves.second, 32 * sizeof(int));
    for (int device = 0; device < devices && device < 2; device++) {
        cudaSetDevice(device);
        clear_own<<<1, 32>>>(halves, device);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
    }
}
