//! expect: shallow-copy error
//! message: signal->samples
struct Signal {
    int length;
    float *samples;
};

__global__ void mute(Signal *signal) {
    signal->samples[threadIdx.x] = 0;
}

int main() {
    Signal *signal;
    cudaMallocManaged(&signal, sizeof(Signal));
#ifdef FIXED
    cudaMallocManaged(&signal->samples, 32 * sizeof(float));
#else
    signal->samples = new float[32];
#endif
    mute<<<1, 32>>>(signal); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}
