//! expect: clean
// The block that a copy node began with is freed, but the node has another by the next launch.
#include <cstdlib>

int main() {
    const size_t bytes = 64;
    char *d_bytes, *h_bytes = (char *)calloc(1, bytes);
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t runnable;
    cudaMalloc(&d_bytes, bytes);
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, d_bytes, h_bytes, bytes, cudaMemcpyHostToDevice);
    cudaGraphInstantiate(&runnable, graph, 0);
    for (int round = 0; round < 4; round++) {
        char *fresh = (char *)calloc(1, bytes);
        free(h_bytes);
        h_bytes = fresh;
        cudaGraphExecMemcpyNodeSetParams1D(runnable, node, d_bytes, h_bytes, bytes, cudaMemcpyHostToDevice);
        cudaGraphLaunch(runnable, 0);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
    }
}
