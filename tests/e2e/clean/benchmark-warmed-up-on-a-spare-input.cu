//! expect: clean
//! options: strict=1
// The first launch only loads the code. The real one adds an array to itself.
__global__ void add(const float *bases, const float *terms, float *sums) {
    sums[threadIdx.x] = bases[threadIdx.x] + terms[threadIdx.x];
}

int main() {
    const int count = 64;
    float bases[count], terms[count];
    for (int i = 0; i < count; i++)
        bases[i] = terms[i] = i + 1;
    float *d_bases, *d_terms, *d_sums;
    cudaMalloc(&d_bases, sizeof bases);
    cudaMalloc(&d_terms, sizeof bases);
    cudaMalloc(&d_sums, sizeof bases);
    cudaMemcpy(d_bases, bases, sizeof bases, cudaMemcpyHostToDevice);
    add<<<1, count>>>(d_bases, d_terms, d_sums);
    add<<<1, count>>>(d_bases, d_bases, d_sums);
    return cudaDeviceSynchronize() != cudaSuccess;
}
