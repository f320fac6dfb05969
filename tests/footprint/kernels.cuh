// What the written and the generated kernels share. They only read `in` and `data`, and only write `out`.
#define KERNEL(name) extern "C" __global__ void name(const int *in, int *out, const int *data, int n, int m, int s)
#define GID ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define ROW ((int)(blockIdx.y * blockDim.y + threadIdx.y))

struct View {
    const int *cells;
    int width;
    __device__ int at(int row, int column) const {
        return cells[row * width + column];
    }
};

__device__ inline int by_value(View view, int index) {
    return view.cells[index];
}

__device__ __noinline__ void put(int *to, int index, int value) {
    to[index] = value;
}

__device__ inline void advance(int &index, int by) {
    index += by;
}

__device__ inline void copy_async(int *tile, const int *from) {
    unsigned to = __cvta_generic_to_shared(tile);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;" ::"r"(to), "l"(from) : "memory");
}
