//! expect: host-pointer-as-device error
//! message: d_prices
int main() {
    double prices[16] = {9.5};
    double *d_prices;
    cudaMalloc(&d_prices, sizeof prices);
#ifdef FIXED
    cudaMemcpy(d_prices, prices, sizeof prices, cudaMemcpyHostToDevice);
#else
    cudaMemcpy(&d_prices, prices, sizeof prices, cudaMemcpyHostToDevice); //! cause
#endif
    return cudaFree(d_prices) != cudaSuccess;
}
