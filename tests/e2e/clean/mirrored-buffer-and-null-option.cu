//! expect: clean
// The kernel is handed a host pointer and a null one, and uses neither.
struct Mirrored {
    int *host;
    int *device;
};

__global__ void fill(Mirrored buffer, const int *offsets) {
    buffer.device[threadIdx.x] = offsets ? offsets[threadIdx.x] : 5;
}

int main() {
    Mirrored buffer = {new int[32](), nullptr};
    cudaMalloc(&buffer.device, 32 * sizeof(int));
    fill<<<1, 32>>>(buffer, nullptr);
    cudaMemcpy(buffer.host, buffer.device, 32 * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(buffer.device);
    return buffer.host[31] != 5;
}
