//! expect: use-after-free error
//! message: d_source
int main() {
    const size_t bytes = 256;
    char *d_source, *d_target;
    cudaMalloc(&d_source, bytes);
    cudaMalloc(&d_target, bytes);
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    cudaGraphNode_t copy;
    cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, d_target, d_source, bytes, cudaMemcpyDeviceToDevice);
    cudaGraphExec_t runnable;
    cudaGraphInstantiate(&runnable, graph, 0);
#ifndef FIXED
    cudaFree(d_source);
#endif
    cudaGraphLaunch(runnable, 0); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}
