// Kernels as people write them. The footprint of each `exact_` one must be just what it touches. A `ends_` one must be
// sure of its lowest and highest bytes. The name of a `fate_` one says what becomes of what it reads from `in`.
#include "kernels.cuh"

KERNEL(exact_guard) {
    if (GID < n)
        out[GID] = in[GID];
}

KERNEL(exact_asynchronous_copy) {
    __shared__ int tile[1024];
    if (GID < n) {
        copy_async(&tile[threadIdx.x], &in[GID + s]);
        out[GID] = tile[threadIdx.x] + 1;
    }
}

KERNEL(exact_early_return) {
    size_t i = GID;
    if (i >= (size_t)n)
        return;
    out[i] = in[i + s];
}

KERNEL(exact_backwards_from_the_end) {
    if (GID < n)
        (out + 4096)[-1 - GID] = 1;
}

KERNEL(exact_grid_stride) {
    for (int i = GID; i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i];
}

KERNEL(exact_wide_grid_stride) {
    for (size_t i = GID; i < (size_t)n; i += (size_t)gridDim.x * blockDim.x)
        out[i] = in[i] + 1;
}

KERNEL(exact_block_stride) {
    for (unsigned i = threadIdx.x; i < (size_t)n; i += blockDim.x)
        out[i] = in[i];
}

KERNEL(exact_counted_loop) {
    int sum = 0;
    if (GID >= n)
        return;
    for (int k = 0; k < m; k++)
        sum += in[GID * m + k];
    out[GID] = sum;
}

KERNEL(exact_columns) {
    int sum = 0;
    if (GID >= n)
        return;
    for (int k = m - 1; k >= 0; k--)
        sum += in[k * n + GID];
    out[GID] = sum;
}

KERNEL(exact_two_dimensions) {
    if (GID < n && ROW < m)
        out[ROW * (n + s) + GID] = in[GID * m + ROW];
}

KERNEL(ends_three_dimensions) {
    int layer = blockIdx.z * blockDim.z + threadIdx.z;
    if (GID < n && ROW < m && layer < s)
        out[(layer * m + ROW) * n + GID] = in[layer];
}

KERNEL(exact_stencil) {
    if (GID > 0 && GID < n - 1)
        out[GID] = in[GID - 1] + in[GID + 1];
}

KERNEL(exact_clamped) {
    if (GID < n)
        out[GID] = in[min(GID + 1, n - 1)];
}

KERNEL(exact_struct_and_calls) {
    View from = {in, n};
    if (GID < n && ROW < m)
        put(out, ROW * n + GID, from.at(ROW, GID) + by_value(from, GID));
}

KERNEL(exact_pointer_walk) {
    const int *next = in + GID * m;
    int sum = 0;
    for (int left = m; left > 0; left--)
        sum += *next++;
    atomicAdd(out, sum);
}

KERNEL(exact_after_a_barrier) {
    __shared__ int tile[1024];
    tile[threadIdx.x] = GID < n ? in[GID] : 0;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half && tile[threadIdx.x] < tile[threadIdx.x + half])
            tile[threadIdx.x] = tile[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = tile[0];
}

KERNEL(exact_after_a_search) {
    int steps = 0;
    while (steps < 9 && data[GID + steps] > 2)
        steps++;
    out[GID] = steps + in[GID];
}

KERNEL(ends_flattened) {
    if (GID < n * m)
        out[GID / m * (m + s) + GID % m] = in[GID];
}

KERNEL(ends_triangle) {
    if (GID >= n)
        return;
    for (int k = 0; k <= GID; k++)
        out[GID * n + k] = in[k];
}

// It has too many accesses for all the cuts that its divisions call for.
KERNEL(ends_of_many_tiles) {
    unsigned warp = threadIdx.x / 4, lane = threadIdx.x % 4, row = blockIdx.x / 2, column = blockIdx.x % 2;
    const int *from = in + ((row * 2 + column) * 16 + warp) * 1000 + lane;
    int sum = 0;
#pragma unroll
    for (int k = 0; k < 150; k++)
        sum += from[k * 4];
    out[0] = sum;
}

KERNEL(fate_moved) {
    out[GID] = in[GID];
}

KERNEL(fate_used_in_a_sum) {
    int sum = 0;
    for (int k = 0; k < m; k++)
        sum += in[k];
    out[GID] = sum * 3;
}

// Whether the first term is used must not rest on the guards of all the later ones.
KERNEL(fate_used_in_a_long_guarded_sum) {
    float sum = in[0];
#pragma unroll
    for (int k = 1; k < 300; k++)
        if (GID + k < n)
            sum = sum * 3 + data[k];
    out[GID] = sum;
}

KERNEL(fate_used_in_a_test) {
    if (in[GID] > 3)
        out[GID] = 1;
}

KERNEL(fate_used_as_an_index) {
    out[GID] = data[in[GID]];
}

KERNEL(fate_staged) {
    __shared__ int tile[1024];
    tile[threadIdx.x] = in[GID];
    __syncthreads();
    out[GID] = tile[0] * tile[threadIdx.x];
}

KERNEL(fate_staged_by_an_asynchronous_copy) {
    __shared__ int tile[1024];
    copy_async(&tile[threadIdx.x], &in[GID]);
    __syncthreads();
    out[GID] = tile[0] * tile[threadIdx.x];
}

KERNEL(fate_unknown_through_an_asynchronous_copy) {
    __shared__ int tile[1024];
    copy_async(&tile[threadIdx.x], &in[GID]);
    out[GID] = tile[threadIdx.x];
}

KERNEL(fate_unknown_if_not_chosen) {
    int old = *(const volatile int *)&in[GID];
    out[GID] = n < 0 ? old * 3 : 7;
}

KERNEL(fate_unknown_through_a_tile) {
    __shared__ int tile[1024];
    tile[threadIdx.x] = in[GID];
    __syncthreads();
    out[GID] = tile[blockDim.x - 1 - threadIdx.x];
}
