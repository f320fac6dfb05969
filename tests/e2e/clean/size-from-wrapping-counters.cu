//! expect: clean
// A ring's counters run on for ever, and their difference is right modulo 2 to the 32.
int main(int argc, char **) {
    unsigned tail = 0xfffffff0u + argc, head = tail + 48;
    float waiting[64] = {}, *d_waiting;
    cudaMalloc(&d_waiting, (head - tail) * sizeof(float));
    cudaMemcpy(d_waiting, waiting, (head - tail) * sizeof(float), cudaMemcpyHostToDevice);
    return cudaFree(d_waiting) != cudaSuccess;
}
