//! expect: clean
//! options: strict=1
// The first launch only loads the code. The real one covers less of the output, and all of that is fetched.
__global__ void offset(const int *in, int *out, int count) {
    if (threadIdx.x < count)
        out[threadIdx.x] = in[threadIdx.x] + 5;
}

int main() {
    int in[40] = {1}, out[64];
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof out);
    cudaMalloc(&d_out, sizeof out);
    offset<<<1, 64>>>(d_in, d_out, 64);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    offset<<<1, 64>>>(d_in, d_out, 40);
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    return out[0] != 6;
}
