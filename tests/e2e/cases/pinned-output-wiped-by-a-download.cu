//! expect: results-overwritten warning
//! dry-run: results-overwritten note
//! message: kernel `halve` puts its results in `h_levels`
//! message: the download of `d_levels`
//! fix: Give the kernel `d_levels` in place of `h_levels`
__global__ void halve(float *levels) {
    levels[threadIdx.x] /= 2;
}

int main() {
    const int count = 96;
    float *h_levels, *d_levels;
    cudaMallocHost(&h_levels, count * sizeof(float));
    cudaMalloc(&d_levels, count * sizeof(float));
    for (int i = 0; i < count; i++)
        h_levels[i] = i;
    cudaMemcpy(d_levels, h_levels, count * sizeof(float), cudaMemcpyHostToDevice);
#ifdef FIXED
    halve<<<1, count>>>(d_levels);
#else
    halve<<<1, count>>>(h_levels); //! cause
#endif
    cudaMemcpy(h_levels, d_levels, count * sizeof(float), cudaMemcpyDeviceToHost);
    return h_levels[8] != 4;
}
