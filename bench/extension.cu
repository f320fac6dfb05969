// A kernel of the user's own, for train.py.
__global__ void clamp(float *values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = fminf(values[i], 1e6F);
}

extern "C" void clamp_values(float *values, int n) {
    clamp<<<(n + 255) / 256, 256>>>(values, n);
}
