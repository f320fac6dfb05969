//! expect: clean
// In a dry run these pointers stay null or stale, which is no fault of the program's.
struct Slice {
    int *first;
};

__global__ void choose(Slice *slice, int *pool) {
    slice->first = pool + 4;
}

__global__ void mark(int *cell) {
    *cell = 7;
}

static int mark_through(Slice slice, int *d_pool) {
    Slice *d_slice;
    int marked = 0;
    cudaMalloc(&d_slice, sizeof slice);
    cudaMemcpy(d_slice, &slice, sizeof slice, cudaMemcpyHostToDevice);
    choose<<<1, 1>>>(d_slice, d_pool);
    cudaMemcpy(&slice, d_slice, sizeof slice, cudaMemcpyDeviceToHost);
    mark<<<1, 1>>>(slice.first);
    cudaMemcpy(&marked, slice.first, sizeof marked, cudaMemcpyDeviceToHost);
    cudaFree(d_slice);
    return marked;
}

int main() {
    int pool[8] = {}, *d_pool;
    cudaMalloc(&d_pool, sizeof pool);
    int total = mark_through(Slice{nullptr}, d_pool) + mark_through(Slice{pool}, d_pool);
    cudaFree(d_pool);
    return total != 14;
}
