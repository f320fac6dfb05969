//! expect: clean
// While copies are pending the host reads their source, fills the other half of the buffer, uses a neighbouring block,
// and gives all three to system calls.
#include <fcntl.h>
#include <unistd.h>

int main() {
    const int half = 1500; // not a whole number of pages
    const size_t bytes = half * sizeof(int);
    int *staging, *small, *neighbour, *d_values, wrong = 0;
    cudaStream_t stream;
    cudaEvent_t sent[2];
    cudaMallocHost(&staging, 2 * bytes);
    cudaMallocHost(&small, 100 * sizeof(int));
    cudaMallocHost(&neighbour, sizeof(int));
    cudaMalloc(&d_values, bytes);
    cudaStreamCreate(&stream);
    int zeros = open("/dev/zero", O_RDWR);
    for (cudaEvent_t &event : sent)
        cudaEventCreate(&event);
    for (int round = 0; round < 6; round++) {
        int *buffer = staging + round % 2 * half;
        cudaEventSynchronize(sent[round % 2]);
        wrong += read(zeros, buffer, bytes) != (ssize_t)bytes;
        buffer[0] = buffer[half - 1] = round;
        cudaMemcpyAsync(d_values, buffer, bytes, cudaMemcpyHostToDevice, stream);
        cudaEventRecord(sent[round % 2], stream);
        cudaMemcpyAsync(small, d_values, 100 * sizeof(int), cudaMemcpyDeviceToHost, stream);
        wrong += buffer[half / 2] != 0 || write(zeros, buffer, bytes) != (ssize_t)bytes;
        wrong += read(zeros, neighbour, sizeof(int)) != sizeof(int) || *neighbour;
    }
    cudaStreamSynchronize(stream);
    return wrong || small[0] != 5;
}
