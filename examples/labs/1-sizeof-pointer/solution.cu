#include "driver.h"

int *upload(const int *samples, int count) {
    int *d_samples = nullptr;
    cudaMalloc(&d_samples, count * sizeof(int));
    cudaMemcpy(d_samples, samples, count * sizeof(int), cudaMemcpyHostToDevice);
    return d_samples;
}
