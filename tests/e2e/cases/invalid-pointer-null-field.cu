//! expect: invalid-pointer error
//! message: job.out
struct Job {
    int count;
    float *out;
};

__global__ void fill(Job job) {
    job.out[threadIdx.x] = 1;
}

int main() {
    Job job = {32, nullptr};
#ifdef FIXED
    cudaMalloc(&job.out, 32 * sizeof(float));
#endif
    fill<<<1, 32>>>(job); //! cause
    return cudaDeviceSynchronize() != cudaSuccess;
}
