// late-launches SCENARIO: makes a mistake only after a long run of launches of one kernel.
#include <atomic>
#include <cstring>
#include <dlfcn.h>
#include <thread>
#include <utility>
#include <vector>

enum { LONG_RUN = 5000, THREADS = 8, NEW_KERNELS = 40 };

template <int Variant> __global__ void copy(int *to, const int *from) {
    *to = *from + Variant;
}

static int *live, *freed[NEW_KERNELS];
static std::atomic<long> launches;

static void launch_usual(const int *from = live) {
    copy<-1><<<1, 1>>>(live, from);
    launches++;
}

static void launch_by_driver(void *handle) {
    using Launch =
        int (*)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **);
    void *arguments[] = {&live, &freed[0]};
    auto launch = (Launch)dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuLaunchKernel");
    launch(handle, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
}

// Each new kernel comes a little earlier in the run, so that some arrive just as the driver's callback goes off.
template <int Variant> static void launch_new_after_a_run() {
    for (long until = launches + 4096 + NEW_KERNELS / 2 - Variant; launches < until;)
        std::this_thread::yield();
    copy<Variant><<<1, 1>>>(live, freed[Variant]);
}

template <int... Variants> static void launch_among_threads(std::integer_sequence<int, Variants...>) {
    std::atomic<bool> is_done{false};
    std::vector<std::thread> threads;
    for (int i = 0; i < THREADS; i++)
        threads.emplace_back([&] {
            while (!is_done)
                launch_usual();
        });
    (launch_new_after_a_run<Variants>(), ...);
    is_done = true;
    for (std::thread &thread : threads)
        thread.join();
}

int main(int, char **argv) {
    cudaMalloc(&live, sizeof *live);
    for (int *&block : freed)
        cudaMalloc(&block, sizeof *block);
    for (int *block : freed)
        cudaFree(block); // they share a page with a live block, so reading them does not fault
    while (launches < LONG_RUN)
        launch_usual(launches == LONG_RUN - 1 && strcmp(argv[1], "same-line") == 0 ? freed[0] : live);

    cudaFunction_t function = nullptr;
    cudaKernel_t kernel = nullptr;
    if (strcmp(argv[1], "threads") == 0)
        launch_among_threads(std::make_integer_sequence<int, NEW_KERNELS>());
    else if (strcmp(argv[1], "driver-function") == 0 && cudaGetFuncBySymbol(&function, (void *)copy<-1>) == cudaSuccess)
        launch_by_driver(function);
    else if (strcmp(argv[1], "driver-kernel") == 0 && cudaGetKernel(&kernel, copy<-1>) == cudaSuccess)
        launch_by_driver(kernel);
    return cudaDeviceSynchronize() != cudaSuccess;
}
