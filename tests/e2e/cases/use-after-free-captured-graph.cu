//! expect: use-after-free error
//! message: d_source
int main() {
    const size_t bytes = 256;
    char *d_source, *d_target;
    cudaMalloc(&d_source, bytes);
    cudaMalloc(&d_target, bytes);
    cudaGraph_t graph;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(d_target, d_source, bytes, cudaMemcpyDeviceToDevice, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphExec_t runnable;
    cudaGraphInstantiate(&runnable, graph, 0);
#ifndef FIXED
    cudaFree(d_source);
#endif
    cudaGraphLaunch(runnable, 0); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}
