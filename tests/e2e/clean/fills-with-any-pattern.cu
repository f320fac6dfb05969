//! expect: clean
// These only need some bytes that are not zero: poison, a round's number, and flags.
int main() {
    int *d_words;
    cudaMalloc(&d_words, 64 * sizeof(int));
    cudaMemset(d_words, 0xdeadbeef, 64 * sizeof(int));
    for (int round = 0; round < 300; round++)
        cudaMemset(d_words, round, 64 * sizeof(int));
    cudaMemset(d_words, 1, 64 * sizeof(int));
    return cudaDeviceSynchronize() != cudaSuccess;
}
