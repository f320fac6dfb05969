//! expect: clean
//! options: strict=1
// A benchmark wants the time, and not the results. Its second input is never given any data.
__global__ void accumulate(float *sums, const float *terms) {
    sums[threadIdx.x] += terms[threadIdx.x];
}

int main() {
    float sums[32] = {}, milliseconds;
    float *d_sums, *d_terms;
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaMalloc(&d_sums, sizeof sums);
    cudaMalloc(&d_terms, sizeof sums);
    cudaMemcpy(d_sums, sums, sizeof sums, cudaMemcpyHostToDevice);
    cudaEventRecord(start);
    for (int round = 0; round < 20; round++)
        accumulate<<<1, 32>>>(d_sums, d_terms);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    return cudaEventElapsedTime(&milliseconds, start, stop) != cudaSuccess;
}
