// stress threads ROUNDS: 16 threads use and free each other's buffers, and each makes 10 overflows on one line.
// stress random SEED: a random sequence of calls that are all correct.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

struct Buffer {
    int *values;
    size_t count;
    enum Kind { DEVICE, POOL, MANAGED, PINNED, HEAP, KINDS } kind;
};

struct View {
    const int *on_host; // only the host may use it
    int *on_device;
    size_t count;
};

__global__ void bump(int *values, size_t count, const int *optional) {
    if (threadIdx.x < count)
        values[threadIdx.x] += optional ? optional[0] : 1;
}

__global__ void bump_view(const View *view) {
    if (threadIdx.x < view->count)
        view->on_device[threadIdx.x]++;
}

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        printf("%s\n", cudaGetErrorName(status));
        exit(3);
    }
}

static Buffer allocate(size_t count, Buffer::Kind kind) {
    Buffer buffer = {nullptr, count, kind};
    size_t bytes = count * sizeof(int);
    switch (kind) {
    case Buffer::DEVICE: check(cudaMalloc(&buffer.values, bytes)); break;
    case Buffer::POOL: check(cudaMallocAsync(&buffer.values, bytes, 0)); break;
    case Buffer::MANAGED: check(cudaMallocManaged(&buffer.values, bytes)); break;
    case Buffer::PINNED: check(cudaMallocHost(&buffer.values, bytes)); break;
    default: buffer.values = (int *)calloc(count, sizeof(int));
    }
    return buffer;
}

static void release(Buffer buffer) {
    switch (buffer.kind) {
    case Buffer::POOL: check(cudaFreeAsync(buffer.values, 0)); break;
    case Buffer::PINNED: check(cudaFreeHost(buffer.values)); break;
    case Buffer::HEAP: free(buffer.values); break;
    default: check(cudaFree(buffer.values));
    }
}

static std::mutex exchange_lock;
static std::vector<Buffer> exchange;

static Buffer swap_with_others(Buffer mine, size_t index) {
    std::lock_guard<std::mutex> lock(exchange_lock);
    std::swap(mine, exchange[index % exchange.size()]);
    return mine;
}

static void share_buffers(unsigned seed, int rounds) {
    std::minstd_rand random(seed);
    for (int round = 0; round < rounds; round++) {
        Buffer buffer = swap_with_others(allocate(1 + random() % 400, Buffer::DEVICE), random());
        std::vector<int> host(buffer.count);
        check(cudaMemcpy(buffer.values, host.data(), buffer.count * sizeof(int), cudaMemcpyHostToDevice));
        bump<<<1, 32>>>(buffer.values, buffer.count, nullptr);
        check(cudaMemcpy(host.data(), buffer.values, buffer.count * sizeof(int), cudaMemcpyDeviceToHost));
        if (round % (rounds / 10) == 0)
            cudaMemset(buffer.values, 0, buffer.count * sizeof(int) + 1); //! overflow
        release(buffer);
    }
}

static void run_threads(int rounds) {
    std::vector<std::thread> threads;
    for (int i = 0; i < 8; i++)
        exchange.push_back(allocate(16, Buffer::DEVICE));
    for (unsigned i = 1; i <= 16; i++)
        threads.emplace_back(share_buffers, i, rounds);
    for (std::thread &thread : threads)
        thread.join();
}

static cudaMemcpyKind direction(const Buffer &to, const Buffer &from) {
    bool to_host = to.kind >= Buffer::PINNED, from_host = from.kind >= Buffer::PINNED;
    if (from_host)
        return to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
    return to_host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

static void launch_through_view(const Buffer &target, const Buffer &other) {
    View view = {other.values, nullptr, target.count}, *d_view = nullptr;
    check(cudaMalloc(&d_view, sizeof view));
    check(cudaMemcpy(d_view, &view, sizeof view, cudaMemcpyHostToDevice));
    check(cudaMemcpy(&d_view->on_device, &target.values, sizeof target.values, cudaMemcpyHostToDevice));
    bump_view<<<1, 32>>>(d_view);
    check(cudaFree(d_view));
}

static Buffer allocate_cleared(size_t count, Buffer::Kind kind) {
    Buffer buffer = allocate(count, kind);
    if (kind == Buffer::DEVICE || kind == Buffer::POOL)
        check(cudaMemset(buffer.values, 0, count * sizeof(int)));
    return buffer;
}

static void run_random(unsigned seed) {
    std::minstd_rand random(seed);
    std::vector<Buffer> buffers;
    for (int i = 0; i < 24; i++)
        buffers.push_back(allocate_cleared(2 + i, Buffer::Kind(i % Buffer::KINDS)));
    for (int step = 0; step < 5000; step++) {
        Buffer &a = buffers[random() % buffers.size()], &b = buffers[random() % buffers.size()];
        size_t count = 1 + random() % std::min(a.count, b.count), bytes = count * sizeof(int);
        int *in_a = a.values + random() % (a.count - count + 1), *in_b = b.values + random() % (b.count - count + 1);
        unsigned choice = random() % 6;
        if (choice == 0) {
            check(cudaDeviceSynchronize());
            release(a);
            a = allocate_cleared(1 + random() % 600, Buffer::Kind(random() % Buffer::KINDS));
        } else if (choice <= 2 && &a != &b) {
            check(cudaMemcpy(in_a, in_b, bytes, choice == 1 ? direction(a, b) : cudaMemcpyDefault));
        } else if (a.kind == Buffer::HEAP) {
            continue;
        } else if (choice == 3) {
            check(cudaMemsetAsync(in_a, 0, bytes));
        } else if (choice == 4) {
            bump<<<1, 32>>>(in_a, count, b.kind == Buffer::HEAP ? nullptr : in_b);
        } else {
            launch_through_view(a, b);
        }
    }
    int last = 0;
    for (const Buffer &buffer : buffers)
        check(cudaMemcpy(&last, buffer.values, sizeof last, cudaMemcpyDefault));
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    if (strcmp(argv[1], "threads") == 0)
        run_threads(atoi(argv[2]));
    else
        run_random(atoi(argv[2]));
}
