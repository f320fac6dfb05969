//! expect: use-after-free error
//! message: fill
__global__ void fill(float *out) {
    out[threadIdx.x] = 1;
}

int main() {
    float *d_out;
    cudaMalloc(&d_out, 32 * sizeof(float));
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    fill<<<1, 32, 0, stream>>>(d_out); //! cause
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph, 0);
    cudaGraphLaunch(runnable, stream);
    cudaStreamSynchronize(stream);
#ifndef FIXED
    cudaFree(d_out);
#endif
    cudaGraphLaunch(runnable, stream);
    return cudaDeviceSynchronize() != cudaSuccess;
}
