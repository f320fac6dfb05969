//! expect: sizeof-pointer error
//! message: sizeof(d_levels)
static void *allocate(size_t bytes) {
    void *memory;
    cudaMalloc(&memory, bytes);
    return memory;
}

int main() {
    float4 levels = {}, *d_levels;
#ifdef FIXED
    d_levels = (float4 *)allocate(sizeof(*d_levels));
#else
    d_levels = (float4 *)allocate(sizeof(d_levels)); //! cause
#endif
    cudaMemcpy(d_levels, &levels, sizeof levels, cudaMemcpyHostToDevice);
    return cudaFree(d_levels) != cudaSuccess;
}
