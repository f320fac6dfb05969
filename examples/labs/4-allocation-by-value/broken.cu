#include "driver.h"

void allocate(int *buffer, int count) {
    cudaMalloc(&buffer, count * sizeof(int));
}

int *upload(const int *prices, int count) {
    int *d_prices = nullptr;
    allocate(d_prices, count);
    cudaMemcpy(d_prices, prices, count * sizeof(int), cudaMemcpyHostToDevice);
    return d_prices;
}
