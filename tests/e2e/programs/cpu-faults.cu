// Kernels that go wrong on the CPU. The first argument names the mistake; with a second, its correct twin runs.
// A comment with @ and a mistake's name marks the line to blame, and one with another name a related place.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

static const char *mistake;
static bool fixed;

struct Row {
    float *cells;
    int count;
};

__device__ int table[8];
__device__ float *never_set;
__constant__ int limits[2];

__device__ float cell(const float *data, int i) {
    return data[i]; // @underrun @unguarded-in-graph
}

__global__ void fill(float *data, int count, int spare) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count + spare)
        data[i] = i; // @overrun @unawaited @beside-a-note
}

// The test of `table` keeps a footprint from foreseeing the fault.
__global__ void number(int *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count && !table[0])
        out[i] = i;
}

__global__ void shift(float *out, const float *in, int by) {
    out[threadIdx.x] = cell(in, threadIdx.x + by);
}

__global__ void sum_blocks(float *partial, int count, bool by_thread) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        atomicAdd(&partial[by_thread ? i : blockIdx.x], 1); // @wrong-index
}

// Only what memory holds decides whether these follow their pointers.
__global__ void tally(const float *data, float *unused, float *total) {
    if (data[threadIdx.x] == 7)
        *total = 1; // @wrong-device
}

__global__ void touch_row(const float *data, Row *rows, int stride) {
    rows[(int)data[threadIdx.x] * stride].cells[0] = 1;
}

__global__ void attach(Row *row, float *cells) {
    row->cells = cells;
}

__global__ void tile(float *out, int width) {
    __shared__ float staged[32];
    staged[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = staged[width - threadIdx.x]; // @shared
}

__global__ void dynamic_tile(float *out) {
    extern __shared__ float staged[];
    staged[threadIdx.x] = threadIdx.x; // @dynamic-shared
    __syncthreads();
    out[threadIdx.x] = staged[31 - threadIdx.x];
}

__global__ void scratch(float *out, int count) {
    float history[8] = {};
    history[count] = 1; // @local
    out[threadIdx.x] = history[threadIdx.x % 8];
}

__global__ void set_table(int i) {
    table[i] = 1; // @variable
}

__global__ void set_through(int *target) {
    *target = 1; // @misaligned @constant
}

__global__ void use_global() {
    never_set[threadIdx.x] = 1; // @null-variable
}

__global__ void use_heap(int *out, int i, int frees_first, int frees_last) {
    volatile int *block = (int *)malloc(10 * sizeof(int));
    if (frees_first)
        free((void *)block);
    block[i] = 1; // @heap @heap-freed
    for (int n = 0; n < frees_last; n++)
        free(out ? out : (void *)block); // @heap-twice @free-of-cudamalloc
}

__global__ void exchange(float *out, unsigned mask) {
    float value = threadIdx.x;
    if (threadIdx.x < 16)
        value = __shfl_sync(mask, value, 0); // @deadlock
    __syncthreads();
    out[threadIdx.x] = value;
}

__device__ int ways(int steps, int last) {
    return steps == last ? 1 : ways(steps - 1, last) * ways(steps - 1, last) + 1; // @recursion
}

__global__ void recurse(float *out, int last) {
    *out = ways(3, last);
}

__global__ void insist(int value, bool traps) {
    if (traps && !value)
        __trap();
    assert(value);
}

__global__ void exotic(float *out) {
    asm volatile("getctarank.u64 %0, %1;" : "=r"(*(int *)out) : "l"(out));
}

__global__ void spin(volatile int *flag) {
    while (!*flag) {
    }
}

template <class T> static T *allocate(size_t count) {
    T *block;
    cudaMalloc(&block, count * sizeof(T));
    cudaMemset(block, 0, count * sizeof(T));
    return block;
}

// 0, 1, 2..., which no rehearsal can know.
static float *ramp() {
    float *d_ramp = allocate<float>(32);
    fill<<<1, 32>>>(d_ramp, 32, 0);
    return d_ramp;
}

static bool is(const char *name) {
    return strcmp(mistake, name) == 0;
}

static bool index_mistake() {
    float *d_data;
    cudaMalloc(&d_data, 256 * sizeof(float)); // @allocation
    float *d_next = allocate<float>(256);
    if (is("overrun")) {
        fill<<<3, 100>>>(d_data, 256, !fixed); // @launch
    } else if (is("unawaited")) {
        fill<<<3, 100>>>(d_data, 256, !fixed);
        exit(0);
    } else if (is("beside-a-note")) {
        const int count = 64;
        float *d_part;
        cudaMalloc(&d_part, count * sizeof(float));
        if (!fixed)
            cudaMemset(d_part, 0, count);
        fill<<<1, 100>>>(d_part, count, !fixed);
        cudaFree(d_part);
    } else if (is("underrun")) {
        shift<<<1, 32>>>(d_data, d_next, fixed ? 0 : -1);
    } else if (is("unguarded-in-graph")) {
        cudaGraph_t graph;
        cudaGraphExec_t runnable;
        cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
        shift<<<1, 32, 0, cudaStreamPerThread>>>(d_next, d_data, fixed ? 224 : 1 << 28);
        cudaStreamEndCapture(cudaStreamPerThread, &graph);
        cudaGraphInstantiate(&runnable, graph);
        cudaGraphLaunch(runnable, cudaStreamPerThread);
    } else if (is("wrong-index")) {
        sum_blocks<<<4, 64>>>(allocate<float>(4), 250, !fixed);
    } else if (is("shared")) {
        tile<<<1, 32>>>(d_data, fixed ? 31 : 32);
    } else if (is("dynamic-shared")) {
        dynamic_tile<<<1, 32, fixed ? 32 * sizeof(float) : 32>>>(d_data);
    } else if (is("local")) {
        scratch<<<1, 32>>>(d_data, fixed ? 7 : 8);
    } else if (is("variable")) {
        set_table<<<1, 1>>>(fixed ? 7 : 8);
    } else if (is("heap")) {
        use_heap<<<1, 1>>>(nullptr, fixed ? 9 : 10, 0, 1);
    } else if (is("misaligned")) {
        set_through<<<1, 1>>>((int *)((char *)d_data + (fixed ? 4 : 2)));
    } else {
        return false;
    }
    return true;
}

static bool size_mistake() {
    const int count = 1000;
    int *d_out;
    if (is("count-as-bytes")) {
        if (fixed)
            cudaMalloc(&d_out, count * 4);
        else
            cudaMalloc(&d_out, count); // @count-as-bytes
        number<<<4, 256>>>(d_out, count);
    } else if (is("bytes-as-count")) {
        size_t bytes = count * sizeof(int);
        cudaMalloc(&d_out, bytes);
        number<<<4, 256>>>(d_out, fixed ? count : bytes); // @bytes-as-count
    } else if (is("too-small")) {
        cudaMalloc(&d_out, (fixed ? count : 100) * sizeof(int)); // @too-small
        number<<<4, 256>>>(d_out, count);
    } else if (is("sizeof-pointer")) {
        if (fixed)
            cudaMalloc(&d_out, count * sizeof(*d_out));
        else
            cudaMalloc(&d_out, sizeof(d_out)); // @sizeof-pointer
        number<<<4, 256>>>(d_out, count);
    } else {
        return false;
    }
    cudaFree(d_out);
    return true;
}

static void allocate_total(float *total) {
    cudaMalloc(&total, sizeof(float)); // @by-value
}

static void upload_rows(size_t count) {
    std::vector<float> cells(4);
    std::vector<Row> rows(32 * count, Row{allocate<float>(4), 4});
    if (!fixed)
        rows[20 * count].cells = cells.data();
    Row *d_rows = allocate<Row>(rows.size());
    cudaMemcpy(d_rows, rows.data(), rows.size() * sizeof(Row), cudaMemcpyHostToDevice); // @shallow @shallow-far
    touch_row<<<1, 32>>>(ramp(), d_rows, count);
}

static bool pointer_mistake() {
    float *d_total = allocate<float>(1);
    float total = 0;
    if (is("host")) {
        float *where = fixed ? d_total : &total;
        tally<<<1, 32>>>(ramp(), nullptr, where); // @host
    } else if (is("null")) {
        float *missing = fixed ? d_total : nullptr;
        tally<<<1, 32>>>(ramp(), nullptr, missing); // @null
    } else if (is("freed")) {
        if (!fixed)
            cudaFree(d_total);
        tally<<<1, 32>>>(ramp(), nullptr, d_total); // @freed
    } else if (is("by-value")) {
        float *d_lost = fixed ? d_total : nullptr;
        allocate_total(d_lost);
        tally<<<1, 32>>>(ramp(), nullptr, d_lost);
    } else if (is("predicted")) {
        fill<<<1, 1>>>(fixed ? d_total : &total, 1, 0); // @predicted
    } else if (is("shallow")) {
        upload_rows(1);
    } else if (is("shallow-far")) {
        upload_rows(2000);
    } else if (is("stored-by-kernel")) {
        Row *d_row = allocate<Row>(1);
        attach<<<1, 1>>>(d_row, fixed ? d_total : &total); // @stored-by-kernel
        touch_row<<<1, 1>>>(ramp(), d_row, 0);
    } else if (is("upload-refused")) {
        Row row = {d_total, 1}, *d_row = allocate<Row>(1);
        const cudaMemcpyKind kind = fixed ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
        cudaMemcpy(d_row, &row, sizeof row, kind); // @upload-refused
        touch_row<<<1, 1>>>(ramp(), d_row, 0);
    } else if (is("null-variable")) {
        float *d_cells = allocate<float>(32);
        void *address; // with which the host might set it unseen, so that only the fault can tell
        cudaGetSymbolAddress(&address, never_set);
        if (fixed)
            cudaMemcpyToSymbol(never_set, &d_cells, sizeof d_cells);
        use_global<<<1, 32>>>();
    } else if (is("constant")) {
        void *address;
        cudaGetSymbolAddress(&address, limits);
        set_through<<<1, 1>>>(fixed ? (int *)d_total : (int *)address);
    } else if (is("wrong-device")) {
        cudaSetDevice(1);
        if (fixed)
            cudaDeviceEnablePeerAccess(0, 0);
        tally<<<1, 32>>>(ramp(), nullptr, d_total);
    } else {
        return false;
    }
    return true;
}

static bool other_mistake() {
    float *d_data = allocate<float>(32);
    if (is("heap-freed")) {
        use_heap<<<1, 1>>>(nullptr, 0, !fixed, fixed);
    } else if (is("heap-twice")) {
        use_heap<<<1, 1>>>(nullptr, 0, 0, fixed ? 1 : 2);
    } else if (is("free-of-cudamalloc")) {
        use_heap<<<1, 1>>>(fixed ? nullptr : (int *)d_data, 0, 0, 1);
    } else if (is("deadlock")) {
        exchange<<<1, 32>>>(d_data, fixed ? 0xffff : ~0u);
    } else if (is("recursion")) {
        recurse<<<1, 1>>>(d_data, fixed ? 0 : 4);
    } else if (is("assert")) {
        insist<<<1, 1>>>(fixed, false);
    } else if (is("trap")) {
        insist<<<1, 1>>>(fixed, true);
    } else if (is("unrun")) {
        exotic<<<1, 1>>>(d_data);
        cudaDeviceSynchronize();
        cudaFree(d_data);
        cudaFree(d_data);
    } else if (is("endless")) {
        spin<<<1, 1>>>((int *)d_data);
        exit(0);
    } else if (is("slow")) {
        int *flag;
        cudaMallocHost(&flag, sizeof(int));
        *flag = 0;
        spin<<<1, 1>>>(flag);
        cudaStreamQuery(0);
        timespec pause = {2, 600000000};
        nanosleep(&pause, nullptr);
        *(volatile int *)flag = 1;
    } else {
        return false;
    }
    return true;
}

int main(int argc, char **argv) {
    mistake = argv[1];
    fixed = argc > 2;
    if (!index_mistake() && !size_mistake() && !pointer_mistake() && !other_mistake())
        return 2;
    cudaError_t error = cudaDeviceSynchronize();
    printf("ends with %d\n", error);
    return error != cudaSuccess;
}
