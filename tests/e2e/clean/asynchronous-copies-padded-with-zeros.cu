//! expect: clean
//! flags: -arch=compute_80
// cp.async reads only as many bytes as its fourth operand says, or none if that is a true predicate.
__global__ void sum_padded(const float *in, float *out, int count) {
    __shared__ float4 tiles[3][32];
    const float *from = in + 4 * threadIdx.x;
    int left = count - 4 * (int)threadIdx.x;
    unsigned bytes = sizeof(float) * max(0, min(4, left));
    auto place = [&](int tile) { return (unsigned)__cvta_generic_to_shared(&tiles[tile][threadIdx.x]); };
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(place(0)), "l"(from), "r"(bytes));
    asm volatile(
        "{ .reg .pred skips; setp.lt.s32 skips, %2, 4; cp.async.cg.shared.global [%0], [%1], 16, skips; }" ::"r"(
            place(1)),
        "l"(from), "r"(left));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, 8;" ::"r"(place(2)), "l"(in + count - 2));
    asm volatile("cp.async.wait_all;" ::: "memory");
    out[threadIdx.x] = tiles[0][threadIdx.x].x + tiles[1][threadIdx.x].y + tiles[2][threadIdx.x].z;
}

int main() {
    const int count = 42;
    float *d_in, *d_out, out[32];
    cudaMalloc(&d_in, count * sizeof(float));
    cudaMalloc(&d_out, sizeof out);
    cudaMemset(d_in, 0, count * sizeof(float));
    sum_padded<<<1, 32>>>(d_in, d_out, count);
    return cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost) != cudaSuccess;
}
