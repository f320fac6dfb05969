// The kernel adds each day's rain to totals that never reached the device. Build with -DFIXED for the cure.
#include <cstdio>

__global__ void add_rain(float *totals, const float *today) {
    totals[threadIdx.x] += today[threadIdx.x];
}

int main() {
    const int gauges = 4;
    float totals[gauges] = {120, 85, 240, 60}, today[gauges] = {3, 0, 12, 1};
    float *d_totals, *d_today;
    cudaMalloc(&d_totals, gauges * sizeof(float));
    cudaMalloc(&d_today, gauges * sizeof(float));
    cudaMemcpy(d_today, today, gauges * sizeof(float), cudaMemcpyHostToDevice);
#ifdef FIXED
    cudaMemcpy(d_totals, totals, gauges * sizeof(float), cudaMemcpyHostToDevice);
#endif
    add_rain<<<1, gauges>>>(d_totals, d_today);
    cudaMemcpy(totals, d_totals, gauges * sizeof(float), cudaMemcpyDeviceToHost);
    printf("the first gauge has had %g mm\n", totals[0]);
    cudaFree(d_totals);
    cudaFree(d_today);
    return 0;
}
