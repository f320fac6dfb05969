// Every call succeeds, yet only two of the hundred temperatures come back. Build with -DFIXED for the cure.
#include <cstdio>
#include <cstdlib>

__global__ void to_fahrenheit(float *degrees) {
    degrees[threadIdx.x] = degrees[threadIdx.x] * 1.8f + 32.0f;
}

int main() {
    const int count = 100;
    float *degrees = (float *)calloc(count, sizeof(float));
    float *d_degrees;
    cudaMalloc(&d_degrees, count * sizeof(float));
    cudaMemcpy(d_degrees, degrees, count * sizeof(float), cudaMemcpyHostToDevice);
    to_fahrenheit<<<1, count>>>(d_degrees);
#ifndef FIXED
    cudaMemcpy(degrees, d_degrees, sizeof(degrees), cudaMemcpyDeviceToHost);
#else
    cudaMemcpy(degrees, d_degrees, count * sizeof(float), cudaMemcpyDeviceToHost);
#endif
    printf("water freezes at %g F\n", degrees[count - 1]);
    cudaFree(d_degrees);
    free(degrees);
    return 0;
}
