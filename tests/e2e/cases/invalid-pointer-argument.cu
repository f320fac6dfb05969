//! expect: invalid-pointer error
__global__ void number(int *tickets) {
    tickets[threadIdx.x] = threadIdx.x;
}

int main() {
    int *d_tickets = nullptr;
#ifdef FIXED
    cudaMalloc(&d_tickets, 32 * sizeof(int));
#endif
    number<<<1, 32>>>(d_tickets); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}
