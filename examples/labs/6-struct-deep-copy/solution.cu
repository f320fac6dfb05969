#include "driver.h"

Trail *upload(const Trail &trail) {
    Trail staged = trail;
    cudaMalloc(&staged.heights, trail.length * sizeof(int));
    cudaMemcpy(staged.heights, trail.heights, trail.length * sizeof(int), cudaMemcpyHostToDevice);

    Trail *d_trail = nullptr;
    cudaMalloc(&d_trail, sizeof(Trail));
    cudaMemcpy(d_trail, &staged, sizeof(Trail), cudaMemcpyHostToDevice);
    return d_trail;
}
