// Launches that leave a block. The first argument names the mistake; with a second, its correct twin runs.
// A comment with @ and a mistake's name marks the line to blame.
#include <cstring>

static const char *mistake;
static bool fixed;

struct Field {
    float *cells;
    int count;
};

__global__ void fill(float *out, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        out[i] = i;
}

__global__ void fill_field(Field field) {
    if (threadIdx.x < field.count)
        field.cells[threadIdx.x] = 1;
}

__global__ void fill_all(float *out) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

__global__ void fill_square(float *out) {
    for (int row = 0; row < 64; row++)
        out[row * 64 + threadIdx.x] = row;
}

__global__ void fill_rows(float *out, int stride) {
    out[blockIdx.x * stride + threadIdx.x] = 1;
}

__global__ void shift(float *out, int count, int by) {
    if (threadIdx.x < count)
        out[(int)threadIdx.x + by] = 1; // @one-past @one-before
}

__global__ void fill_pairs(float *out, int count) {
    if (threadIdx.x < count)
        out[2 * threadIdx.x] = out[2 * threadIdx.x + 1] = 1;
}

__global__ void mark_blocks(float *out) {
    if (threadIdx.x == 0)
        out[blockIdx.x] = 1;
}

__global__ void mark_below(float *out, int side) {
    int row = blockIdx.x + 1, column = threadIdx.x + 1;
    if (row < side - 1 && column < side - 1)
        out[(row + 1) * side + column] = 1;
}

__global__ void mark_pages(char *out) {
    out[(size_t)blockIdx.x << 20] = 1;
}

static bool is(const char *name) {
    return strcmp(mistake, name) == 0;
}

__attribute__((noinline)) static unsigned bytes_in(unsigned megabytes) {
    return megabytes << 20;
}

int main(int argc, char **argv) {
    mistake = argv[1];
    fixed = argc > 2;
    static float host[1000];
    int count = 1000;
    float *d_out;
    size_t pitch;
    cudaMalloc(&d_out, count * sizeof(float));
    if (is("count-as-bytes")) {
        if (!fixed)
            cudaMalloc(&d_out, count); // @count-as-bytes
        fill<<<2, 64>>>(d_out, count);
    } else if (is("bytes-as-count")) {
        fill<<<2, 64>>>(d_out, fixed ? count : count * sizeof(float)); // @bytes-as-count
    } else if (is("wrong-count")) {
        cudaMemcpy(d_out, host, sizeof host, cudaMemcpyHostToDevice);
        for (int round = 0; round < 3; round++)
            fill<<<2, 64>>>(d_out, fixed ? count : 1024); // @wrong-count
    } else if (is("count-in-field")) {
        cudaMalloc(&d_out, (fixed ? 100 : 60) * sizeof(float)); // @count-in-field
        fill_field<<<1, 128>>>(Field{d_out, 100});
    } else if (is("rounded-grid")) {
        fill_all<<<4, fixed ? 250 : 256>>>(d_out); // @rounded-grid
    } else if (is("fixed-extent")) {
        cudaMalloc(&d_out, 64 * 64 * sizeof(float) / (fixed ? 1 : 2)); // @fixed-extent
        fill_square<<<1, 64>>>(d_out);
        cudaMemset(d_out, 0, 64 * 64 * sizeof(float));
    } else if (is("one-channel")) {
        cudaMalloc(&d_out, (fixed ? 200 : 100) * sizeof(float)); // @one-channel
        fill_pairs<<<1, 128>>>(d_out, 100);
    } else if (is("partials-rounded-down")) {
        cudaMalloc(&d_out, (count / 64 + fixed) * sizeof(float)); // @partials-rounded-down
        mark_blocks<<<(count + 63) / 64, 64>>>(d_out);
    } else if (is("no-halo")) {
        cudaMalloc(&d_out, (fixed ? 42 * 42 : 40 * 40) * sizeof(float)); // @no-halo
        mark_below<<<64, 64>>>(d_out, 42);
    } else if (is("full-last-chunk")) {
        for (int start = 0; start < count; start += 300)
            fill<<<2, 64>>>(d_out + start, fixed ? min(300, count - start) : 300); // @full-last-chunk
    } else if (is("pitch-as-stride")) {
        cudaMallocPitch(&d_out, &pitch, 100 * sizeof(float), 10);
        fill_rows<<<10, 100>>>(d_out, fixed ? pitch / sizeof(float) : pitch); // @pitch-as-stride
    } else if (is("one-past") || is("one-before")) {
        shift<<<1, 1024>>>(d_out, count, fixed ? 0 : is("one-past") ? 1 : -1);
    } else if (is("wrapped-unseen")) {
        cudaMalloc(&d_out, bytes_in(fixed ? 4 : 4100)); // @wrapped-unseen
        mark_pages<<<fixed ? 4 : 4100, 1>>>((char *)d_out);
    } else if (is("wrapped-negative")) {
        int side = fixed ? 24 : 24000;
        int bytes = side * side * 4;
        cudaMalloc(&d_out, bytes); // @wrapped-negative
    } else if (is("in-a-graph")) {
        cudaGraph_t graph;
        cudaGraphExec_t runnable;
        cudaMalloc(&d_out, (fixed ? 300 : 200) * sizeof(float)); // @in-a-graph
        cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
        fill<<<2, 64, 0, cudaStreamPerThread>>>(d_out, 300);
        cudaStreamEndCapture(cudaStreamPerThread, &graph);
        cudaGraphInstantiate(&runnable, graph, 0);
        cudaGraphLaunch(runnable, cudaStreamPerThread);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
