//! expect: clean
// The search for the largest tile starts with launches that would overrun, if they were not refused. The first kernel
// has leave for some of them, and the second for none.
const int KIB = 1 << 10;

template <int Variant> __global__ void clear_tile(char *out, int bytes) {
    for (int i = threadIdx.x; i < bytes; i += blockDim.x)
        out[i] = Variant;
}

template <int Variant> int largest_tile(char *d_out) {
    int bytes = 256 * KIB;
    do {
        bytes /= 2;
        clear_tile<Variant><<<1, 256, bytes>>>(d_out, bytes);
    } while (cudaGetLastError() != cudaSuccess);
    return bytes;
}

int main() {
    char *d_large, *d_small;
    cudaMalloc(&d_large, 64 * KIB);
    cudaMalloc(&d_small, 32 * KIB);
    cudaFuncSetAttribute(clear_tile<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 * KIB);
    bool is_right = largest_tile<0>(d_large) == 64 * KIB && largest_tile<1>(d_small) == 32 * KIB;
    return cudaDeviceSynchronize() != cudaSuccess || !is_right;
}
