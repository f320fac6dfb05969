// Mistakes with host memory, files and several devices. The first argument names a part, and a second makes it correct.
// A comment with a part's name marks the line to blame.
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <thread>
#include <vector>

constexpr size_t BYTES = 1 << 16;

static bool fixed;
static char host[BYTES];

struct Row {
    float *cells;
    int count;
};

__device__ float *never_set, *set_by_kernel, *set_through_alias, *optional;
__device__ float **alias = &set_through_alias;
__constant__ Row constant_row;

__global__ void clear(float *cells) {
    cells[threadIdx.x] = 0;
}

__global__ void clear_row(const Row *row) {
    row->cells[threadIdx.x] = 0;
}

__global__ void clear_never_set() {
    never_set[threadIdx.x] = 0;
}

__global__ void clear_constant_row() {
    constant_row.cells[threadIdx.x] = 0;
}

__global__ void bind(float *cells) {
    set_by_kernel = cells;
    *alias = cells + 32;
}

__global__ void clear_bound() {
    set_by_kernel[threadIdx.x] = set_through_alias[threadIdx.x] = 0;
    if (optional)
        optional[threadIdx.x] = 0;
}

__global__ void count_large(const float *values, int *count) {
    if (values[threadIdx.x] > 0.5f)
        atomicAdd(count, 1);
}

__global__ void count_large_after_clearing(float *values, int cleared, int *count) {
    values[cleared] = 0;
    if (values[0] > 0.5f)
        atomicAdd(count, 1);
}

static float *zeros(size_t bytes = BYTES) {
    float *d_zeros;
    cudaMalloc(&d_zeros, bytes);
    cudaMemset(d_zeros, 0, bytes);
    cudaDeviceSynchronize();
    return d_zeros;
}

static void download_into_block(size_t bytes) {
    float *d_data = zeros(bytes);
    char *block = new char[bytes];
    if (!fixed)
        delete[] block;                                       // freed
    cudaMemcpy(block, d_data, bytes, cudaMemcpyDeviceToHost); // small-block large-block threads-block
}

static void grown_vector() {
    float *d_data = zeros();
    std::vector<float> values(1000), neighbour(1000);
    const float *before = values.data();
    values.resize(20000);
    cudaMemcpy(d_data, fixed ? values.data() : before, 1000 * sizeof(float), cudaMemcpyHostToDevice); // grown-vector
}

static cudaGraphExec_t capture(cudaStream_t stream, void (*work)(cudaStream_t, float *), float *d_data) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    work(stream, d_data);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
    return runnable;
}

static cudaStream_t new_stream() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    return stream;
}

static void send_local(cudaStream_t stream, float *d_data) {
    char local[16] = {};
    cudaMemcpyAsync(d_data, fixed ? host : local, 16, cudaMemcpyHostToDevice, stream); // graph-local
}

static void graph_freed_between_launches() {
    static char *block = (char *)calloc(1, 64);
    cudaStream_t stream = new_stream();
    auto send = [](cudaStream_t stream, float *d_data) {
        cudaMemcpyAsync(d_data, block, 64, cudaMemcpyHostToDevice, stream); // graph-later
    };
    cudaGraphExec_t runnable = capture(stream, send, zeros());
    for (int round = 0; round < 3; round++) {
        cudaGraphLaunch(runnable, stream);
        cudaStreamSynchronize(stream);
        if (round == (fixed ? 2 : 0))
            free(block);
    }
}

static void registered_again() {
    char *block = (char *)malloc(BYTES);
    cudaHostRegister(block + 4096, 8192, cudaHostRegisterDefault);
    if (fixed)
        cudaHostUnregister(block + 4096);
    free(block); // registered-again
    cudaHostRegister(block, BYTES, cudaHostRegisterDefault);
}

static void registered_and_moved() {
    char *block = (char *)malloc(8192);
    cudaHostRegister(block, 8192, cudaHostRegisterDefault);
    if (fixed)
        cudaHostUnregister(block);
    block = (char *)realloc(block, 64 << 20); // registered-moved
    zeros();
}

static FILE *full_file() {
    FILE *file = tmpfile();
    fwrite(host, 1, BYTES, file);
    rewind(file);
    return file;
}

static void use_file(const char *part) {
    FILE *file = full_file();
    char *d_data = (char *)zeros(), *data = fixed ? host : d_data;
    iovec pieces[] = {{data, BYTES}, {host, 16}};
    if (!strcmp(part, "fread"))
        fread(data, 1, BYTES, file); // fread
    if (!strcmp(part, "read"))
        read(fileno(file), data, BYTES);                                     // read
    if (!strcmp(part, "pwrite") && pwrite(fileno(file), data, BYTES, 0) < 0) // pwrite
        perror("pwrite");
    if (!strcmp(part, "writev"))
        writev(fileno(file), pieces, 2); // writev
    if (!strcmp(part, "short-fwrite"))
        fwrite(data, 1, 100, file); // short-fwrite
    if (!strcmp(part, "ofstream"))
        std::ofstream("/dev/stdout").write(data, BYTES); // ofstream
}

static void member_pointer() {
    struct Result {
        float *values;
        char name[120];
    } result = {new float[16], "speeds"};
    float *d_values = zeros();
    if (fixed)
        cudaMemcpy(result.values, d_values, 16 * sizeof(float), cudaMemcpyDeviceToHost);
    else
        cudaMemcpy(&result.values, d_values, 16 * sizeof(float), cudaMemcpyDeviceToHost); // member-pointer
    // A run of members may be copied by the address of the first.
    Row row = {result.values, 16}, *d_row = (Row *)zeros();
    cudaMemcpy(&row.cells, d_row, sizeof row, cudaMemcpyDeviceToHost);
}

static void unset_variable() {
    float *d_cells = zeros();
    bind<<<1, 1>>>(d_cells);
    clear_bound<<<1, 32>>>();
    if (fixed)
        cudaMemcpyToSymbol(never_set, &d_cells, sizeof d_cells);
    clear_never_set<<<1, 32>>>(); // unset-variable
}

static void unset_member() {
    Row row = {zeros(), 32};
    if (fixed)
        cudaMemcpyToSymbol(constant_row, &row, sizeof row);
    clear_constant_row<<<1, 32>>>(); // unset-member
}

static void managed_after_warm_up() {
    Row *warm, *real;
    cudaMallocManaged(&warm, sizeof(Row));
    cudaMallocManaged(&real, sizeof(Row));
    warm->cells = zeros();
    real->cells = fixed ? zeros() : new float[32];
    for (int round = 0; round < 10; round++)
        clear_row<<<1, 32>>>(warm);
    clear_row<<<1, 32>>>(real); // after-warm-up
}

static void pinned_async_upload() {
    Row *row, *d_row;
    cudaMallocHost(&row, sizeof(Row));
    cudaMalloc(&d_row, sizeof(Row));
    row->cells = fixed ? zeros() : new float[32];
    cudaMemcpyAsync(d_row, row, sizeof(Row), cudaMemcpyHostToDevice, 0); // pinned-async
    clear_row<<<1, 32>>>(d_row);
}

static float *filled(float value) {
    std::vector<float> values(64, value);
    float *d_values = zeros();
    cudaMemcpy(d_values, values.data(), 64 * sizeof(float), cudaMemcpyHostToDevice);
    return d_values;
}

// The host's counter does no harm while no value is large.
static void counter_behind_data() {
    int count = 0;
    count_large_after_clearing<<<1, 1>>>(filled(1), 0, &count);
    float *d_values = filled(1);
    cudaMemset(d_values, 0, 64 * sizeof(float));
    count_large<<<1, 64>>>(d_values, &count);
    count_large<<<1, 64>>>(filled(0.5f), &count);
    count_large<<<1, 64>>>(filled(-2), &count);
    cudaDeviceSynchronize();
    int *counter = fixed ? (int *)zeros() : &count;
    count_large<<<1, 64>>>(filled(1), counter); // behind-data
}

static void peer_one_way() {
    float *d_first = zeros(), *d_second = zeros();
    cudaSetDevice(fixed ? 1 : 0);
    cudaDeviceEnablePeerAccess(fixed ? 0 : 1, 0);
    cudaSetDevice(1);
    cudaStream_t stream = new_stream();
    clear<<<1, 32, 0, stream>>>(d_first); // peer-one-way
    clear<<<1, 32, 0, stream>>>(d_second);
}

static void pool_of_a_peer() {
    float *d_pooled;
    cudaSetDevice(fixed ? 1 : 0);
    cudaMallocAsync(&d_pooled, BYTES, 0);
    cudaDeviceSynchronize();
    cudaSetDevice(1);
    cudaDeviceEnablePeerAccess(0, 0);
    clear<<<1, 32>>>(d_pooled); // pool-of-peer
}

static void device_changed_late() {
    float *d_cells = zeros();
    for (int round = 0; round < 101; round++) {
        cudaSetDevice(round == 100 && !fixed);
        clear<<<1, 32>>>(d_cells); // changed-late
    }
}

static void graph_on_other_device() {
    float *d_cells = zeros();
    cudaSetDevice(1);
    cudaStream_t stream = new_stream();
    auto work = [](cudaStream_t stream, float *d_cells) {
        clear<<<1, 32, 0, stream>>>(d_cells); // graph-device
    };
    cudaGraphExec_t runnable = capture(stream, work, d_cells);
    if (fixed)
        cudaDeviceEnablePeerAccess(0, 0);
    cudaGraphLaunch(runnable, stream);
}

static void graph_local() {
    cudaStream_t stream = new_stream();
    cudaGraphLaunch(capture(stream, send_local, zeros()), stream);
}

static const struct {
    const char *name;
    void (*run)();
} parts[] = {
    {"small-block", [] { download_into_block(100); }},
    {"large-block", [] { download_into_block(64 << 20); }},
    {"threads-block", [] { std::thread(download_into_block, 5000).join(); }},
    {"grown-vector", grown_vector},
    {"graph-local", graph_local},
    {"graph-later", graph_freed_between_launches},
    {"registered-again", registered_again},
    {"registered-moved", registered_and_moved},
    {"member-pointer", member_pointer},
    {"unset-variable", unset_variable},
    {"unset-member", unset_member},
    {"after-warm-up", managed_after_warm_up},
    {"pinned-async", pinned_async_upload},
    {"behind-data", counter_behind_data},
    {"peer-one-way", peer_one_way},
    {"pool-of-peer", pool_of_a_peer},
    {"changed-late", device_changed_late},
    {"graph-device", graph_on_other_device},
};

int main(int argc, char **argv) {
    fixed = argc > 2;
    for (const auto &part : parts) {
        if (strcmp(argv[1], part.name) == 0) {
            part.run();
            return cudaDeviceSynchronize() != cudaSuccess;
        }
    }
    use_file(argv[1]);
}
