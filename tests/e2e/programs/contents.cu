// Scenarios for contents.sh, each run by its name. A line that ends with a scenario's name is where its finding
// belongs.
#include <cstring>
#include <vector>

const int COUNT = 256;
const size_t BYTES = COUNT * sizeof(float);

__global__ void scale(const float *in, float *out) {
    out[threadIdx.x] = 2 * in[threadIdx.x];
}

__global__ void scale_one(const float *in, float *out, int index) {
    out[index] = 2 * in[index];
}

__global__ void reverse(const float *in, float *out) {
    out[COUNT - 1 - threadIdx.x] = in[threadIdx.x];
}

__global__ void smooth(const float *in, float *out) {
    __shared__ float tile[COUNT];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x ^ 1];
}

__global__ void total(const float *in, float *sum) {
    atomicAdd(sum, in[threadIdx.x]);
}

__global__ void tally(const float *in, int *bins) {
    atomicAdd(&bins[(unsigned)in[threadIdx.x] % 8], 1);
}

__global__ void scale_doubles(double *values) {
    values[threadIdx.x] *= 2;
}

__global__ void bump_rows(float **rows) {
    rows[0][threadIdx.x] += 1;
}

static float *new_block() {
    float *block;
    cudaMalloc(&block, BYTES);
    return block;
}

static float *uploaded() {
    std::vector<float> ones(COUNT, 1);
    float *block = new_block();
    cudaMemcpy(block, ones.data(), BYTES, cudaMemcpyHostToDevice);
    return block;
}

static void fetch(const void *block, size_t bytes = BYTES) {
    std::vector<char> host(bytes);
    cudaMemcpy(host.data(), block, bytes, cudaMemcpyDeviceToHost);
}

static void through_two_kernels() {
    float *d_in, *d_middle = new_block(), *d_out = new_block();
    cudaMalloc(&d_in, BYTES); //! through_two_kernels
    scale<<<1, COUNT>>>(d_in, d_middle);
    scale<<<1, COUNT>>>(d_middle, d_out);
    fetch(d_out);
}

static void copied_then_used() {
    float *d_in, *d_middle = new_block(), *d_out = new_block();
    cudaMalloc(&d_in, BYTES); //! copied_then_used
    cudaMemcpy(d_middle, d_in, BYTES, cudaMemcpyDeviceToDevice);
    scale<<<1, COUNT>>>(d_middle, d_out);
    fetch(d_out);
}

static void moved_then_used() {
    float *d_in, *d_middle = new_block(), *d_out = new_block();
    cudaMalloc(&d_in, BYTES); //! moved_then_used
    reverse<<<1, COUNT>>>(d_in, d_middle);
    scale<<<1, COUNT>>>(d_middle, d_out);
    fetch(d_out);
}

static void moved_while_data_waits() {
    std::vector<float> h_in(COUNT, 3);
    float *d_in, *d_out = new_block();
    cudaMalloc(&d_in, BYTES); //! moved_while_data_waits
    reverse<<<1, COUNT>>>(d_in, d_out);
    fetch(d_out);
}

static void staged() {
    float *d_in, *d_out = new_block();
    cudaMalloc(&d_in, BYTES); //! staged
    smooth<<<1, COUNT>>>(d_in, d_out);
    fetch(d_out);
}

static void staged_while_data_waits() {
    std::vector<float> samples(COUNT, 3);
    float *d_in, *d_out = new_block();
    cudaMalloc(&d_in, BYTES); //! staged_while_data_waits
    smooth<<<1, COUNT>>>(d_in, d_out);
    fetch(d_out);
}

static void only_moved() {
    float *d_out = new_block();
    reverse<<<1, COUNT>>>(new_block(), d_out);
    fetch(d_out);
}

static void sum_not_cleared() {
    float *d_sum;
    cudaMalloc(&d_sum, sizeof(float)); //! sum_not_cleared
    total<<<1, COUNT>>>(uploaded(), d_sum);
    fetch(d_sum, sizeof(float));
}

static void bins_not_cleared() {
    int *d_bins;
    cudaMalloc(&d_bins, 8 * sizeof(int)); //! bins_not_cleared
    tally<<<1, COUNT>>>(uploaded(), d_bins);
    fetch(d_bins, 8 * sizeof(int));
}

static void part_of_an_arena() {
    float *d_arena;
    cudaMalloc(&d_arena, 3 * BYTES); //! part_of_an_arena
    cudaMemset(d_arena, 0, BYTES);
    scale<<<1, COUNT>>>(d_arena + COUNT, d_arena + 2 * COUNT);
    fetch(d_arena + 2 * COUNT);
}

static void into_managed_memory() {
    float *d_in, *out;
    cudaMallocManaged(&out, BYTES);
    cudaMallocAsync(&d_in, BYTES, 0); //! into_managed_memory
    scale<<<1, COUNT>>>(d_in, out);
}

static void in_every_round() {
    for (int round = 0; round < 100; round++) {
        float *d_in;
        cudaMalloc(&d_in, BYTES); //! in_every_round
        scale<<<1, COUNT>>>(d_in, d_in);
        fetch(d_in);
        cudaFree(d_in);
    }
}

static void never_fetched() {
    float *d_in;
    cudaMalloc(&d_in, BYTES); //! never_fetched
    scale<<<1, COUNT>>>(d_in, new_block());
    fetch(uploaded());
}

static void results_cleared() {
    float *d_in, *d_out = new_block();
    cudaMalloc(&d_in, BYTES); //! results_cleared
    scale<<<1, COUNT>>>(d_in, d_out);
    cudaMemset(d_out, 0, BYTES);
    fetch(d_out);
}

static void timed_with_no_data() {
    float *d_in, *d_out = new_block();
    cudaEvent_t start;
    cudaEventCreate(&start);
    cudaMalloc(&d_in, BYTES); //! timed_with_no_data
    cudaEventRecord(start);
    scale<<<1, COUNT>>>(d_in, d_out);
    fetch(d_out);
}

static void half_uploaded() {
    std::vector<float> in(COUNT, 3);
    float *d_in = new_block();
    cudaMemcpy(d_in, in.data(), COUNT / 2 * sizeof(float), cudaMemcpyHostToDevice); //! half_uploaded
    scale<<<1, COUNT>>>(d_in, d_in);
    fetch(d_in);
}

static void cleared_as_floats() {
    double *d_values;
    cudaMalloc(&d_values, COUNT * sizeof(double));
    cudaMemset(d_values, 0, COUNT * sizeof(float)); //! cleared_as_floats
    scale_doubles<<<1, COUNT>>>(d_values);
    fetch(d_values, COUNT * sizeof(double));
}

static void padding_summed() {
    float *d_in = new_block(), *d_sum = uploaded();
    cudaMemset(d_in, 0, 200 * sizeof(float)); //! padding_summed
    total<<<1, COUNT>>>(d_in, d_sum);
    fetch(d_sum, sizeof(float));
}

static void padding_fetched() {
    float *d_in = new_block(), *d_out = new_block();
    cudaMemset(d_in, 0, 200 * sizeof(float)); //! padding_fetched
    scale<<<1, COUNT>>>(d_in, d_out);
    fetch(d_out);
}

static void padding_left_behind() {
    float *d_in = new_block(), *d_out = new_block();
    cudaMemset(d_in, 0, 200 * sizeof(float));
    scale<<<1, COUNT>>>(d_in, d_out);
    fetch(d_out, 200 * sizeof(float));
}

static void chunk_of_padding() {
    float *d_in = new_block(), *d_out = new_block();
    cudaMemset(d_in, 0, BYTES / 2); //! chunk_of_padding
    for (int start = 0; start < COUNT; start += 64)
        scale<<<1, 64>>>(d_in + start, d_out + start);
    fetch(d_out);
}

static void in_many_slices() {
    float *d_in, *d_out = new_block();
    cudaMalloc(&d_in, BYTES);
    for (int slice = 0; slice < COUNT; slice++)
        scale_one<<<1, 1>>>(d_in, d_out, slice);
    fetch(d_out);
}

static void upload_gone_astray() {
    std::vector<float> in(COUNT, 3), other(COUNT);
    float *d_in = new_block();
    cudaMemcpy(other.data(), in.data(), BYTES, cudaMemcpyHostToDevice); //! upload_gone_astray
    scale<<<1, COUNT>>>(d_in, d_in);
    fetch(d_in);
}

static void fill_arguments_swapped() {
    float *d_in = new_block();
    cudaMemset(d_in, BYTES, 0); //! fill_arguments_swapped
    scale<<<1, COUNT>>>(d_in, d_in);
    fetch(d_in);
}

static void filled_with_a_fraction() {
    float *d_weights = new_block();
    cudaMemset(d_weights, 0.5f, BYTES); //! filled_with_a_fraction
}

static void filled_with_one() {
    int *d_counts = (int *)new_block();
    cudaMemset(d_counts, 1, BYTES); //! filled_with_one
}

static void rows_shifted() {
    float *d_grid = uploaded();
    cudaMemcpy2D(d_grid, 64, d_grid + 16, 64, 32, 8, cudaMemcpyDeviceToDevice); //! rows_shifted
}

static void floats_fetched_as_ints() {
    int out[COUNT];
    float *d_out = new_block();
    scale<<<1, COUNT>>>(uploaded(), d_out);
    cudaMemcpy(out, d_out, BYTES, cudaMemcpyDeviceToHost); //! floats_fetched_as_ints
}

static void ints_read_as_floats() {
    int in[COUNT] = {1};
    float *d_in = new_block();
    cudaMemcpy(d_in, in, BYTES, cudaMemcpyHostToDevice); //! ints_read_as_floats
    scale<<<1, COUNT>>>(d_in, new_block());
}

static void numbers_as_pointers() {
    bump_rows<<<1, 4>>>((float **)uploaded()); //! numbers_as_pointers
}

static void one_output_not_fetched() {
    float *d_first = uploaded(), *d_second = uploaded(), *d_in = uploaded();
    scale<<<1, COUNT>>>(d_in, d_first); //! one_output_not_fetched
    reverse<<<1, COUNT>>>(d_in, d_second);
    fetch(d_second);
}

#define SCENARIO(name)                                                                                                 \
    { #name, name }

int main(int, char **argv) {
    const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {
        SCENARIO(through_two_kernels),
        SCENARIO(copied_then_used),
        SCENARIO(moved_then_used),
        SCENARIO(moved_while_data_waits),
        SCENARIO(staged),
        SCENARIO(staged_while_data_waits),
        SCENARIO(only_moved),
        SCENARIO(sum_not_cleared),
        SCENARIO(bins_not_cleared),
        SCENARIO(part_of_an_arena),
        SCENARIO(into_managed_memory),
        SCENARIO(in_every_round),
        SCENARIO(never_fetched),
        SCENARIO(results_cleared),
        SCENARIO(timed_with_no_data),
        SCENARIO(half_uploaded),
        SCENARIO(cleared_as_floats),
        SCENARIO(padding_summed),
        SCENARIO(padding_fetched),
        SCENARIO(padding_left_behind),
        SCENARIO(chunk_of_padding),
        SCENARIO(in_many_slices),
        SCENARIO(upload_gone_astray),
        SCENARIO(fill_arguments_swapped),
        SCENARIO(filled_with_a_fraction),
        SCENARIO(filled_with_one),
        SCENARIO(rows_shifted),
        SCENARIO(floats_fetched_as_ints),
        SCENARIO(ints_read_as_floats),
        SCENARIO(numbers_as_pointers),
        SCENARIO(one_output_not_fetched),
    };
    for (const auto &scenario : scenarios)
        if (strcmp(argv[1], scenario.name) == 0) {
            scenario.run();
            cudaDeviceSynchronize();
            return 0;
        }
    return 2;
}
