//! expect: clean
// cudaMalloc writes into a by-value parameter, and the caller gets the address all the same.
static int *grow(int *block, int count) {
    cudaFree(block);
    cudaMalloc(&block, count * sizeof(int));
    return block;
}

int main() {
    int *d_block = nullptr;
    for (int count = 16; count <= 64; count *= 2) {
        d_block = grow(d_block, count);
        if (cudaMemset(d_block, 0, count * sizeof(int)) != cudaSuccess)
            return 1;
    }
    return cudaFree(d_block) != cudaSuccess;
}
