//! expect: clean
// No block here is uploaded to, and each is written before it is used.
__device__ int *remembered;

__global__ void remember(int *block) {
    remembered = block;
}

__global__ void fill_remembered() {
    remembered[threadIdx.x] = 1;
}

__global__ void fill_backwards(int *end) {
    end[-1 - (int)threadIdx.x] = 1;
}

__global__ void fill_first(int **table) {
    table[0][threadIdx.x] = 1;
}

__global__ void add(const int *in, int *sums) {
    sums[threadIdx.x] += in[threadIdx.x];
}

const int COUNT = 128;

static int *new_block() {
    int *block;
    cudaMalloc(&block, COUNT * sizeof(int));
    return block;
}

int main() {
    int *sums = new_block();
    cudaMemset(sums, 0, COUNT * sizeof(int));

    int *by_its_end = new_block(), *neighbour = new_block();
    fill_backwards<<<1, COUNT>>>(by_its_end + COUNT);
    add<<<1, COUNT>>>(by_its_end, sums);
    cudaFree(neighbour);

    int *by_variable = new_block();
    remember<<<1, 1>>>(by_variable);
    fill_remembered<<<1, COUNT>>>();
    add<<<1, COUNT>>>(by_variable, sums);

    int *by_table = new_block(), **table = (int **)new_block();
    cudaMemcpy(table, &by_table, sizeof(int *), cudaMemcpyHostToDevice);
    fill_first<<<1, COUNT>>>(table);
    add<<<1, COUNT>>>(by_table, sums);

    int *by_graph = new_block();
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(by_graph, by_table, COUNT * sizeof(int), cudaMemcpyDeviceToDevice, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, stream);
    add<<<1, COUNT>>>(by_graph, sums);

    int sum = 0;
    cudaMemcpy(&sum, sums, sizeof sum, cudaMemcpyDeviceToHost);
    return sum != 4;
}
