//! expect: host-overflow error
//! message: samples
static float samples[100] = {1.0f};

int main() {
    float *d_samples;
    cudaMalloc(&d_samples, 128 * sizeof(float));
#ifdef FIXED
    cudaMemcpy(d_samples, samples, 100 * sizeof(float), cudaMemcpyHostToDevice);
#else
    cudaMemcpy(d_samples, samples, 128 * sizeof(float), cudaMemcpyHostToDevice); //! cause
#endif
    return cudaFree(d_samples) != cudaSuccess;
}
