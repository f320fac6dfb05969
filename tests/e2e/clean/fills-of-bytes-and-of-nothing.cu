//! expect: clean
//! options: strict=1
// For an array of bytes the low byte is all that was meant, and an empty array is filled like any other.
static void fill(unsigned char *bytes, int seed, size_t count) {
    cudaMemset(bytes, seed, count);
}

int main() {
    unsigned char *d_bytes;
    cudaMalloc(&d_bytes, 64);
    fill(d_bytes, 12345, 64);
    fill(d_bytes, 12345, 0);
    cudaMemset(d_bytes, 1, 64);
    return cudaDeviceSynchronize() != cudaSuccess;
}
