#include "driver.h"

int *upload(const int *samples, int count) {
    int *d_samples = nullptr;
    cudaMalloc(&d_samples, count * sizeof(int));
    cudaMemcpy(d_samples, samples, sizeof(samples), cudaMemcpyHostToDevice);
    return d_samples;
}
