#include "driver.h"

int *grow(int *d_old, int old_count, int new_count) {
    int *d_new = nullptr;
    cudaMalloc(&d_new, new_count * sizeof(int));
    cudaFree(d_old);
    cudaMemcpy(d_new, d_old, old_count * sizeof(int), cudaMemcpyDeviceToDevice);
    return d_new;
}
