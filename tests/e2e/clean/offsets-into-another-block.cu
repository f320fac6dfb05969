//! expect: clean
// A pointer need not lie in the block that it is used for: it may be a base for offsets, an end, or biased.
#include <cstddef>

__global__ void fill_at(char *base, ptrdiff_t offset) {
    ((int *)(base + offset))[threadIdx.x] = 1;
}

__global__ void fill_backwards(int *end) {
    end[-1 - (int)threadIdx.x] = 2;
}

__global__ void fill_from_one(int *biased) {
    biased[threadIdx.x + 1] = 3;
}

int main() {
    const int count = 128;
    int *d_blocks[3];
    for (int *&block : d_blocks)
        cudaMalloc(&block, count * sizeof(int));
    for (int i = 0; i < 3; i++) {
        fill_at<<<1, count>>>((char *)d_blocks[0], (char *)d_blocks[i] - (char *)d_blocks[0]);
        fill_backwards<<<1, count>>>(d_blocks[i] + count);
        fill_from_one<<<1, count>>>(d_blocks[i] - 1);
    }
    fill_at<<<1, count>>>((char *)d_blocks[0], (char *)d_blocks[1] - (char *)d_blocks[0]);
    return cudaDeviceSynchronize() != cudaSuccess;
}
