// The host reads a result straight from device memory, and crashes. Build with -DFIXED for the cure.
#include <cstdio>

struct Tally {
    int even, odd;
};

__global__ void count(Tally *tally) {
    atomicAdd(threadIdx.x % 2 ? &tally->odd : &tally->even, 1);
}

int main() {
    Tally *d_tally;
    cudaMalloc(&d_tally, sizeof(Tally));
    cudaMemset(d_tally, 0, sizeof(Tally));
    count<<<1, 99>>>(d_tally);
#ifndef FIXED
    int odd = d_tally->odd;
#else
    int odd;
    cudaMemcpy(&odd, &d_tally->odd, sizeof odd, cudaMemcpyDeviceToHost);
#endif
    printf("%d odd numbers\n", odd);
    cudaFree(d_tally);
    return 0;
}
