//! expect: clean
// Each round has its own block, often at the last one's address, and frees it before it destroys the graph.
#include <cstdlib>

int main() {
    const size_t bytes = 64;
    char *d_bytes;
    cudaStream_t stream;
    cudaMalloc(&d_bytes, bytes);
    cudaStreamCreate(&stream);
    for (int round = 0; round < 4; round++) {
        char *h_bytes = (char *)malloc(bytes);
        cudaGraph_t graph;
        cudaGraphExec_t runnable;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
        cudaMemsetAsync(d_bytes, round, bytes, stream);
        cudaMemcpyAsync(h_bytes, d_bytes, bytes, cudaMemcpyDeviceToHost, stream);
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&runnable, graph, 0);
        cudaGraphLaunch(runnable, stream);
        if (cudaStreamSynchronize(stream) != cudaSuccess)
            return 2;
        free(h_bytes);
        cudaGraphExecDestroy(runnable);
        cudaGraphDestroy(graph);
    }
}
