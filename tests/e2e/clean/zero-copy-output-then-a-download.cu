//! expect: clean
//! options: strict=1
// In each scenario a kernel writes a pinned array on purpose, and a download to that array follows.
#include <cstring>
#include <initializer_list>

constexpr int COUNT = 64;
constexpr size_t SIZE = COUNT * sizeof(int);

static int *d_in, *d_out, *d_spare, *h_out;

__global__ void twice(const int *in, int *out) {
    out[threadIdx.x] = 2 * in[threadIdx.x];
}

__global__ void twice_with_scratch(const int *in, int *scratch, int *out) {
    scratch[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = 2 * scratch[COUNT - 1 - threadIdx.x];
}

__global__ void advance(int *state) {
    state[threadIdx.x] += 1;
}

__global__ void poison(int *out) {
    out[threadIdx.x] = -1;
}

static void download(const int *block) {
    cudaMemcpy(h_out, block, SIZE, cudaMemcpyDeviceToHost);
}

static void results_read_then_staging_reused() {
    twice<<<1, COUNT>>>(d_in, h_out);
    cudaDeviceSynchronize();
    volatile int seen = h_out[0];
    (void)seen;
    download(d_spare);
}

static void each_way_timed_between_events() {
    cudaEvent_t between;
    cudaEventCreate(&between);
    twice<<<1, COUNT>>>(d_in, h_out);
    cudaEventRecord(between);
    download(d_spare);
}

static void each_way_warmed_up() {
    twice<<<1, COUNT>>>(d_in, d_out);
    twice<<<1, COUNT>>>(d_in, h_out);
    download(d_out);
}

static void warmed_up_restored_and_read() {
    advance<<<1, COUNT>>>(h_out);
    download(d_in);
    twice<<<1, COUNT>>>(h_out, d_out);
}

static void run_before_a_spare_launch() {
    advance<<<1, COUNT>>>(h_out);
    cudaDeviceSynchronize();
    twice<<<1, COUNT>>>(d_in, h_out);
    download(d_spare);
}

static void restored_before_each_round() {
    for (int round = 0; round < 3; round++) {
        download(d_in);
        advance<<<1, COUNT>>>(h_out);
    }
}

static void restored_after_each_round() {
    twice<<<1, COUNT>>>(d_in, d_out);
    for (int round = 0; round < 3; round++) {
        advance<<<1, COUNT>>>(h_out);
        download(d_out);
    }
}

static void poisoned_to_see_the_copy_arrive() {
    poison<<<1, COUNT>>>(h_out);
    download(d_in);
}

static void scratch_then_staging() {
    twice_with_scratch<<<1, COUNT>>>(d_in, h_out, d_out);
    download(d_spare);
}

static void download_to_the_other_half() {
    twice<<<1, COUNT / 2>>>(d_in, h_out);
    cudaMemcpy(h_out + COUNT / 2, d_spare, SIZE / 2, cudaMemcpyDeviceToHost);
}

static int run(void (*scenario)()) {
    cudaMalloc(&d_in, SIZE);
    cudaMalloc(&d_out, SIZE);
    cudaMalloc(&d_spare, SIZE);
    cudaMallocHost(&h_out, SIZE);
    memset(h_out, 1, SIZE);
    cudaMemcpy(d_in, h_out, SIZE, cudaMemcpyHostToDevice);
    scenario();
    return cudaDeviceSynchronize() != cudaSuccess;
}

int main() {
    for (auto scenario :
         {results_read_then_staging_reused, each_way_timed_between_events, each_way_warmed_up,
          warmed_up_restored_and_read, run_before_a_spare_launch, restored_before_each_round, restored_after_each_round,
          poisoned_to_see_the_copy_arrive, scratch_then_staging, download_to_the_other_half}) {
        if (run(scenario))
            return 1;
    }
}
