//! expect: clean
// A producer and a consumer on different streams, ordered by each means in turn.
#include <thread>

__global__ void produce(int *out, int value) {
    out[threadIdx.x] = value;
}

__global__ void consume(int *out, const int *in) {
    out[threadIdx.x] = in[threadIdx.x] + 1;
}

static int *d_in, *d_out, wrong;

template <class Order> static void run(cudaStream_t first, cudaStream_t second, Order order) {
    static int round;
    int seen[32];
    produce<<<1, 32, 0, first>>>(d_in, ++round);
    order();
    consume<<<1, 32, 0, second>>>(d_out, d_in);
    cudaDeviceSynchronize();
    cudaMemcpy(seen, d_out, sizeof seen, cudaMemcpyDeviceToHost);
    wrong += seen[31] != round + 1;
}

int main() {
    cudaStream_t a, b, c, blocking[2];
    cudaEvent_t start, done;
    int *spare, *managed, seen[32];
    cudaMalloc(&d_in, sizeof seen);
    cudaMalloc(&d_out, sizeof seen);
    cudaMalloc(&spare, sizeof seen);
    cudaMallocManaged(&managed, sizeof seen);
    for (cudaStream_t *stream : {&a, &b, &c})
        cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
    for (cudaStream_t &stream : blocking)
        cudaStreamCreate(&stream);
    cudaEventCreate(&start);
    cudaEventCreate(&done);

    run(a, b, [&] { // through a third stream
        cudaEventRecord(done, a);
        cudaStreamWaitEvent(c, done);
        cudaEventRecord(done, c);
        cudaStreamWaitEvent(b, done);
    });
    run(a, b, [&] {
        while (cudaStreamQuery(a) == cudaErrorNotReady) {
        }
    });
    cudaEventRecord(start, a);
    run(a, b, [&] {
        float milliseconds;
        cudaEventRecord(done, a);
        while (cudaEventElapsedTime(&milliseconds, start, done) == cudaErrorNotReady) {
        }
    });
    run(a, b, [&] { std::thread([&] { cudaStreamSynchronize(a); }).join(); });
    run(a, b, [&] { cudaMemcpyAsync(seen, d_in, sizeof seen, cudaMemcpyDeviceToHost, a); }); // pageable, so it waits
    run(blocking[0], blocking[1], [&] { cudaMemsetAsync(spare, 0, sizeof seen); });
    run(blocking[0], blocking[1], [&] { cudaEventRecord(done); });
    run(cudaStreamPerThread, nullptr, [] {});
    run(nullptr, b, [&] { cudaMemcpy(seen, d_in, sizeof seen, cudaMemcpyDefault); });
    run(a, b, [&] { cudaFree(spare); });
    return wrong != 0;
}
