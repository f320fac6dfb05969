//! expect: host-deref-device error
//! message: d_lamp
struct Lamp {
    int id;
    float watts;
};

int main() {
    Lamp *d_lamp;
    cudaMalloc(&d_lamp, sizeof(Lamp));
#ifdef FIXED
    float watts = 60.0f;
    cudaMemcpy(&d_lamp->watts, &watts, sizeof watts, cudaMemcpyHostToDevice);
#else
    d_lamp->watts = 60.0f; //! cause
#endif
    return cudaFree(d_lamp) != cudaSuccess;
}
