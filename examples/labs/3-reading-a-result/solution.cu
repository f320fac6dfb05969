#include "driver.h"

int read_bin(const int *d_histogram, int bin) {
    int value = 0;
    cudaMemcpy(&value, d_histogram + bin, sizeof(value), cudaMemcpyDeviceToHost);
    return value;
}
