#include "driver.h"

void send_order(const int *amounts, const int *prices, int count, int **d_amounts, int **d_prices) {
    size_t bytes = count * sizeof(int);
    cudaMalloc(d_amounts, bytes);
    cudaMalloc(d_prices, bytes);
    cudaMemcpy(*d_amounts, amounts, bytes, cudaMemcpyHostToDevice);
}
