//! expect: sizeof-pointer error
//! message: sizeof(d_probe)
struct Probe {
    float position[3], heading[3];
};

int main() {
    Probe probe = {}, *d_probe;
#ifdef FIXED
    cudaMalloc(&d_probe, sizeof(*d_probe));
#else
    cudaMalloc(&d_probe, sizeof(d_probe)); //! cause
#endif
    cudaMemcpy(d_probe, &probe, sizeof probe, cudaMemcpyHostToDevice);
    return cudaFree(d_probe) != cudaSuccess;
}
