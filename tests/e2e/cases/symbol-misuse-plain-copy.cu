//! expect: symbol-misuse error
//! message: gains
__constant__ float gains[4];

int main() {
    float wanted[4] = {1, 2, 3, 4};
#ifdef FIXED
    cudaMemcpyToSymbol(gains, wanted, sizeof wanted);
#else
    cudaMemcpy(gains, wanted, sizeof wanted, cudaMemcpyHostToDevice); //! cause
#endif
    return cudaDeviceSynchronize() != cudaSuccess;
}
