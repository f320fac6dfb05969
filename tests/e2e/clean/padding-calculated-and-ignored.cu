//! expect: clean
//! options: strict=1
// The kernel has no guard, so the arrays are padded to a whole block. The padding's results come back, and are ignored.
#include <vector>

__global__ void square(const float *in, float *out) {
    out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x];
}

static bool run(const std::vector<float> &in, int count) {
    const int padded = 128;
    std::vector<float> out(padded);
    float *d_in, *d_out;
    cudaMalloc(&d_in, padded * sizeof(float));
    cudaMalloc(&d_out, padded * sizeof(float));
    cudaMemcpy(d_in, in.data(), count * sizeof(float), cudaMemcpyHostToDevice);
    square<<<1, padded>>>(d_in, d_out);
    cudaMemcpy(out.data(), d_out, padded * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_in);
    cudaFree(d_out);
    return out[count - 1] == 9;
}

int main() {
    std::vector<float> roomy(32, 3);
    roomy.resize(128);
    return !(run(std::vector<float>(100, 3), 100) & run(roomy, 32));
}
