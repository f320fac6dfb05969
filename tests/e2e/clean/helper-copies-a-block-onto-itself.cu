//! expect: clean
//! options: strict=1
// A stage that passes its input on is run in place.
static void pass_on(float *out, const float *in, int count) {
    cudaMemcpy(out, in, count * sizeof(float), cudaMemcpyDeviceToDevice);
}

int main() {
    float *d_signal;
    cudaMalloc(&d_signal, 64 * sizeof(float));
    cudaMemset(d_signal, 0, 64 * sizeof(float));
    pass_on(d_signal, d_signal, 64);
    return cudaDeviceSynchronize() != cudaSuccess;
}
