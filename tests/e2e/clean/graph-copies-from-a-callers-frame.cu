//! expect: clean
// One helper builds the graph and another launches it, and the array lives in the function that calls both.
static cudaGraphExec_t build(int *d_shape, const int *shape, cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    cudaMemcpyAsync(d_shape, shape, 2 * sizeof(int), cudaMemcpyHostToDevice, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
    return runnable;
}

static bool replay(cudaGraphExec_t runnable, cudaStream_t stream) {
    return cudaGraphLaunch(runnable, stream) == cudaSuccess && cudaStreamSynchronize(stream) == cudaSuccess;
}

static bool send_twice(int *d_shape, cudaStream_t stream) {
    int shape[2] = {4, 24};
    cudaGraphExec_t runnable = build(d_shape, shape, stream);
    return replay(runnable, stream) && replay(runnable, stream);
}

int main() {
    int *d_shape;
    cudaStream_t stream;
    cudaMalloc(&d_shape, 2 * sizeof(int));
    cudaStreamCreate(&stream);
    return send_twice(d_shape, stream) && send_twice(d_shape, stream) ? 0 : 2;
}
