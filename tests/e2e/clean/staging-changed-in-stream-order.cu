//! expect: clean
// An upload's source changes while it is pending, but by earlier work on its stream. Pageable memory is free at once.
#include <vector>

static const int count = 2048;

int main() {
    const size_t bytes = count * sizeof(int);
    int *staging, *d_from, *d_to, seen = 0;
    cudaStream_t stream;
    cudaMallocHost(&staging, bytes);
    cudaMalloc(&d_from, bytes);
    cudaMalloc(&d_to, bytes);
    cudaStreamCreate(&stream);
    for (int round = 1; round <= 3; round++) {
        std::vector<int> pageable(count, round);
        cudaMemcpyAsync(d_from, pageable.data(), bytes, cudaMemcpyHostToDevice, stream);
        pageable.assign(count, 0);
        cudaMemcpyAsync(staging, d_from, bytes, cudaMemcpyDeviceToHost, stream);
        cudaMemcpyAsync(d_to, staging, bytes, cudaMemcpyHostToDevice, stream);
    }
    cudaLaunchHostFunc(
        stream, [](void *values) { static_cast<int *>(values)[0] += 10; }, staging);
    cudaMemcpyAsync(d_to, staging, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpy(&seen, d_to, sizeof seen, cudaMemcpyDeviceToHost);
    return seen != 13;
}
