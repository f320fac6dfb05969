//! expect: uninitialized-device-memory warning
//! message: nothing has written `terms` when kernel `add` calculates with it
//! fix: `terms_h` looks meant for it
// Nothing is ever fetched. Only the host's arrays have a mark in their names.
__global__ void add(const float *bases, const float *terms, float *sums) {
    sums[threadIdx.x] = bases[threadIdx.x] + terms[threadIdx.x];
}

int main() {
    const int count = 64;
    const size_t bytes = count * sizeof(float);
    float *bases_h = (float *)malloc(bytes), *terms_h = (float *)malloc(bytes);
    for (int i = 0; i < count; i++)
        bases_h[i] = terms_h[i] = i + 1;
    float *bases, *terms, *sums;
    cudaMalloc(&bases, bytes);
    cudaMalloc(&terms, bytes); //! cause
    cudaMalloc(&sums, bytes);
    cudaMemcpy(bases, bases_h, bytes, cudaMemcpyHostToDevice);
#ifdef FIXED
    cudaMemcpy(terms, terms_h, bytes, cudaMemcpyHostToDevice);
#endif
    for (int round = 0; round < 20; round++)
        add<<<1, count>>>(bases, terms, sums);
    return cudaDeviceSynchronize() != cudaSuccess;
}
