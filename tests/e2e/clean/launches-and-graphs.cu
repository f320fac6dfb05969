//! expect: clean
#include <cstdio>
#include <cstdlib>

// A call must succeed in a dry run too, where only status 1, for results that need a kernel, is forgiven.
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), exit(2)))
#define CHECK(call) REQUIRE((call) == 0)

const int count = 64;
const size_t bytes = count * sizeof(int);

__global__ void bump(int *tallies) {
    tallies[threadIdx.x]++;
}

static void launch_every_way(int *tallies, cudaStream_t stream) {
    void *arguments[] = {&tallies};
    CHECK(cudaLaunchKernel((void *)bump, 1, count, arguments, 0, stream));
    CHECK(cudaLaunchCooperativeKernel((void *)bump, 1, count, arguments, 0, stream));
    cudaLaunchConfig_t configuration = {1, count, 0, stream};
    CHECK(cudaLaunchKernelEx(&configuration, bump, tallies));
}

static void replay_with_scratch(int *tallies, cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    int *scratch;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaMallocAsync(&scratch, bytes, stream));
    CHECK(cudaMemcpyAsync(scratch, tallies, bytes, cudaMemcpyDeviceToDevice, stream));
    bump<<<1, count, 0, stream>>>(scratch);
    CHECK(cudaMemcpyAsync(tallies, scratch, bytes, cudaMemcpyDeviceToDevice, stream));
    CHECK(cudaFreeAsync(scratch, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    for (int round = 0; round < 2; round++)
        CHECK(cudaGraphLaunch(runnable, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaGraphExecDestroy(runnable));
    CHECK(cudaGraphDestroy(graph));
}

static void replace_a_freed_source(int *results, int *tallies) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaGraphNode_t copy;
    int *retired;
    CHECK(cudaMalloc(&retired, bytes));
    CHECK(cudaMemset(retired, 9, bytes));
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, results, retired, bytes, cudaMemcpyDeviceToHost));
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    CHECK(cudaGraphLaunch(runnable, 0));
    CHECK(cudaDeviceSynchronize());
    REQUIRE(results[0] == 0x09090909);
    CHECK(cudaGraphExecMemcpyNodeSetParams1D(runnable, copy, results, tallies, bytes, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(retired));
    CHECK(cudaGraphLaunch(runnable, 0));
    CHECK(cudaDeviceSynchronize());
    REQUIRE(results[0] != 0x09090909);
}

int main() {
    int *tallies, *results;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc(&tallies, bytes));
    CHECK(cudaMallocHost(&results, bytes));
    CHECK(cudaMemsetAsync(tallies, 0, bytes, stream));
    launch_every_way(tallies, stream);
    replay_with_scratch(tallies, stream);
    replace_a_freed_source(results, tallies);
    return results[count - 1] != 5;
}
