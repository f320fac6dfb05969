//! expect: clean
// Each thread sends its part of one pinned buffer to the device and back, in place, and waits in its own way.
#include <atomic>
#include <thread>
#include <vector>

const int THREADS = 4, COUNT = 2560;
const size_t BYTES = COUNT * sizeof(int);

static std::atomic<int> wrong;

static void work(int *host, int *device, int kind) {
    cudaStream_t stream = kind == 0 ? nullptr : cudaStreamPerThread;
    cudaEvent_t done;
    if (kind >= 2)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreate(&done);
    for (int round = 0; round < 300; round++) {
        for (int i = 0; i < COUNT; i++)
            host[i] = round;
        cudaMemcpyAsync(device, host, BYTES, cudaMemcpyHostToDevice, stream);
        cudaMemsetAsync(device, 1, BYTES / 2, stream);
        cudaMemcpyAsync(host, device, BYTES, cudaMemcpyDeviceToHost, stream);
        cudaEventRecord(done, stream);
        if (kind % 2)
            cudaEventSynchronize(done);
        else
            cudaStreamSynchronize(stream);
        wrong += host[0] != 0x01010101 || host[COUNT - 1] != round;
    }
}

int main() {
    int *host, *device;
    cudaMallocHost(&host, THREADS * BYTES);
    cudaMalloc(&device, THREADS * BYTES);
    std::vector<std::thread> threads;
    for (int t = 0; t < THREADS; t++)
        threads.emplace_back(work, host + t * COUNT, device + t * COUNT, t);
    for (std::thread &thread : threads)
        thread.join();
    return wrong != 0;
}
