//! expect: clean
// The host learns that a download has landed from a flag that the stream sets afterwards, and never waits in CUDA.
#include <unistd.h>

int main() {
    const int count = 4096;
    int *results, *flag, *d_results, wrong = 0;
    cudaStream_t stream, other;
    cudaMallocHost(&results, count * sizeof(int));
    cudaMallocHost(&flag, sizeof(int));
    cudaMalloc(&d_results, count * sizeof(int));
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    volatile int *done = flag;
    for (int round = 1; round <= 3; round++) {
        *done = 0;
        cudaStream_t current = round % 2 ? stream : other;
        cudaMemsetAsync(d_results, round, count * sizeof(int), current);
        cudaMemcpyAsync(results, d_results, count * sizeof(int), cudaMemcpyDeviceToHost, current);
        cudaMemcpyAsync(flag, d_results, sizeof(int), cudaMemcpyDeviceToHost, current);
        if (round == 3)
            usleep(200000); // the first look succeeds
        while (!*done) {
        }
        wrong += results[count - 1] != round * 0x01010101;
    }
    return wrong != 0;
}
