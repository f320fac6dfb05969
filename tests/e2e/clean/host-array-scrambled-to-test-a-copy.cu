//! expect: clean
// The kernel's results are meant to be lost: they only make sure that the check passes because the copy arrived.
__global__ void invert(int *words) {
    words[threadIdx.x] = ~words[threadIdx.x];
}

int main() {
    const int count = 64;
    int *h_words, *d_words;
    cudaMallocHost(&h_words, count * sizeof(int));
    cudaMalloc(&d_words, count * sizeof(int));
    for (int i = 0; i < count; i++)
        h_words[i] = i;
    cudaMemcpy(d_words, h_words, count * sizeof(int), cudaMemcpyHostToDevice);
    invert<<<1, count>>>(h_words);
    cudaMemcpy(h_words, d_words, count * sizeof(int), cudaMemcpyDeviceToHost);
    return h_words[9] != 9;
}
