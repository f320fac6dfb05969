//! expect: use-after-free error
//! message: a graph keeps the address of `shape`
//! fix: for as long as the graph
static void send_shape(int *d_shape, cudaStream_t stream) {
    int *shape = new int[2]{4, 24};
    cudaMemcpyAsync(d_shape, shape, 2 * sizeof(int), cudaMemcpyHostToDevice, stream); //! cause
#ifndef FIXED
    delete[] shape;
#endif
}

int main() {
    int *d_shape;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaMalloc(&d_shape, 2 * sizeof(int));
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    send_shape(d_shape, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
    cudaGraphLaunch(runnable, stream);
    return cudaStreamSynchronize(stream) != cudaSuccess;
}
