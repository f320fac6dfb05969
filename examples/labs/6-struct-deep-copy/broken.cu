#include "driver.h"

Trail *upload(const Trail &trail) {
    Trail *d_trail = nullptr;
    cudaMalloc(&d_trail, sizeof(Trail));
    cudaMemcpy(d_trail, &trail, sizeof(Trail), cudaMemcpyHostToDevice);
    return d_trail;
}
