//! expect: clean
//! options: strict=1
// In each scenario a kernel reads a pinned array that holds only zeros, and a download to that array follows. With
// strict=1, a warning would not wait for the program to fail.
#include <cstring>
#include <fcntl.h>
#include <initializer_list>
#include <unistd.h>

constexpr int COUNT = 64;
constexpr size_t SIZE = COUNT * sizeof(int);

static int *d_data, *d_carry, *h_carry;

__global__ void ramp(int *out) {
    out[threadIdx.x] = threadIdx.x;
}

__global__ void add(int *data, const int *carry) {
    data[threadIdx.x] += carry[threadIdx.x];
}

__global__ void clear_through(int *const *table) {
    table[0][threadIdx.x] = 0;
}

__global__ void consume(int *sink, const int *in) {
    if (in[threadIdx.x] < 0)
        *sink = 1;
}

static void add_the_carry() {
    add<<<1, COUNT>>>(d_data, h_carry);
}

static void zeros_from_the_host() {
    memset(h_carry, 0, SIZE);
    add_the_carry();
}

static void zeros_from_a_file() {
    if (read(open("/dev/zero", O_RDONLY), h_carry, SIZE) == SIZE)
        add_the_carry();
}

static void zeros_from_a_pending_fill() {
    cudaMemsetAsync(h_carry, 0, SIZE);
    add_the_carry();
}

static void zeros_from_a_pending_host_function() {
    cudaLaunchHostFunc(
        0, [](void *) { usleep(20000), memset(h_carry, 0, SIZE); }, nullptr);
    add_the_carry();
}

static void zeros_through_a_table() {
    int **d_table;
    cudaMalloc(&d_table, sizeof h_carry);
    cudaMemcpy(d_table, &h_carry, sizeof h_carry, cudaMemcpyHostToDevice);
    clear_through<<<1, COUNT>>>(d_table);
    add_the_carry();
}

static void warmed_up_before_the_data_comes() {
    add_the_carry();
    cudaDeviceSynchronize();
    memset(h_carry, 1, SIZE);
    ramp<<<1, COUNT>>>(d_data);
    add_the_carry();
}

static void read_only_to_be_timed() {
    consume<<<1, COUNT>>>(d_data, h_carry);
}

static void warmed_up_then_used_for_newer_results() {
    add_the_carry();
    ramp<<<1, COUNT>>>(d_data);
    ramp<<<1, COUNT>>>(d_carry);
}

static int run(void (*scenario)()) {
    int data[COUNT];
    cudaMalloc(&d_data, SIZE);
    cudaMalloc(&d_carry, SIZE);
    cudaMallocHost(&h_carry, SIZE);
    ramp<<<1, COUNT>>>(d_data);
    ramp<<<1, COUNT>>>(d_carry);
    scenario();
    cudaMemcpy(data, d_data, SIZE, cudaMemcpyDeviceToHost);
    return cudaMemcpy(h_carry, d_carry, SIZE, cudaMemcpyDeviceToHost) != cudaSuccess;
}

int main() {
    for (auto scenario : {zeros_from_the_host, zeros_from_a_file, zeros_from_a_pending_fill,
                          zeros_from_a_pending_host_function, zeros_through_a_table, warmed_up_before_the_data_comes,
                          read_only_to_be_timed, warmed_up_then_used_for_newer_results}) {
        if (run(scenario))
            return 1;
    }
}
