// Correct launches that each hold a host or null pointer which the kernel never follows.
#include <cooperative_groups.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Box {
    int *data;
    int flag;
};
enum Mode { SKIP, ADD, SCALE, READ, WRITE };
union Either {
    int *pointer;
    long long number;
};

// `bad` is the suspect. `good` holds zeros, and an earlier kernel has been given it.
#define KERNEL(name) __global__ void name(int *bad, int *good, int zero)

KERNEL(by_flag) {
    *good += zero ? *bad : 0;
}
KERNEL(by_count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < zero; i += gridDim.x * blockDim.x)
        bad[i] = 0;
}
KERNEL(by_enum) {
    switch (Mode(zero)) {
    case SKIP: break;
    case ADD: *bad += 1; break;
    case SCALE: *bad *= 3; break;
    case READ: *good = *bad; break;
    case WRITE: *bad = 7; break;
    }
}
template <bool USE> KERNEL(by_template) {
    *good = USE ? *bad : 0;
}
KERNEL(by_float) {
    if (zero * 0.5f > 0.25f)
        *bad = 1;
}
KERNEL(by_data) {
    *(good[1] ? bad : good) = 0;
}
KERNEL(early_return) {
    if (good[1] == 0)
        return;
    *bad = 1;
}
__device__ __noinline__ void replace(int **slot, int *with) {
    if (with[1] == 0)
        *slot = with;
}
KERNEL(replaced_by_callee) {
    replace(&bad, good);
    *bad = 0;
}
KERNEL(through_shared) {
    __shared__ int *table[2];
    table[threadIdx.x % 2] = threadIdx.x % 2 ? bad : good;
    __syncthreads();
    *table[zero] = 0;
}
KERNEL(through_local) {
    int *table[4] = {bad, bad, bad, bad};
    table[good[1] & 3] = good;
    *table[zero] = 0;
}
KERNEL(swapped_in_a_long_loop) {
    for (int i = 0; i < 1000001 + zero; i++) {
        int *other = bad;
        bad = good;
        good = other;
    }
    *bad = 0;
}
KERNEL(chosen_in_a_loop) {
    int *chosen;
#pragma unroll 1
    for (int i = 0; i < 2 + zero; i++)
        if (good[i + 1] == i)
            chosen = i ? bad : good;
    *chosen = 0;
}
KERNEL(by_warp) {
    int *shuffled = (int *)__shfl_sync(~0u, (uintptr_t)(threadIdx.x == 3 ? good : bad), 3);
    *shuffled = 0;
    if (__any_sync(~0u, zero) || cooperative_groups::this_thread_block().thread_rank() > 1024)
        *bad = 1;
}
KERNEL(by_atomic) {
    if (atomicAdd(good, 0) != 0)
        atomicAdd(bad, 1);
}
KERNEL(by_assembly) {
    int value = 0;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.s32 %0, [%1]; }" : "+r"(value) : "l"(bad), "r"(zero));
    asm volatile("{ .reg .pred p; setp.eq.s32 p, %1, 0; @p bra OVER; st.s32 [%0], 1; OVER: }" ::"l"(bad), "r"(zero));
    asm volatile("{ .reg .pred p; setp.eq.s32 p, %1, 0; @p bra OVER; st.s32 [%0], 2; OVER: }" ::"l"(bad), "r"(zero));
    *good = value;
}
KERNEL(by_assembly_exit) {
    if (good[1] == 0)
        asm volatile("exit;");
    *bad = 1;
}
KERNEL(only_printed) {
    if (bad == good)
        printf("%p\n", bad);
    good[(uintptr_t)bad % 7] = 0;
}
KERNEL(copied_bytewise) {
    Box from = {good, 0}, to = {bad, 1};
    for (size_t i = 0; i < sizeof to + zero; i++)
        ((char *)&to)[i] = ((char *)&from)[i];
    *to.data = 0;
}
KERNEL(through_union) {
    Either either = {bad};
    either.number = (long long)good;
    *either.pointer = 0;
}

__device__ intptr_t distance;
KERNEL(measure) {
    distance = (intptr_t)good - (intptr_t)bad;
}
KERNEL(relocated_by_variable) {
    *(int *)((char *)bad + distance) = 0;
}
__global__ void relocated_by_argument(int *bad, intptr_t by) {
    *(int *)((char *)bad + by) = 0;
}
__global__ void biased(int *from_one, int *end) {
    from_one[1] = end[-1];
}

__global__ void patch(Box *box, int *good) {
    box->data = good;
}
__global__ void patch_at(Box *base, int index, int *good) {
    base[index].data = good;
}
__global__ void clear_flag(Box *box) {
    box->flag = 0;
}
__global__ void use_if_flagged(Box *box) {
    if (box->flag)
        *box->data = 0;
}
__global__ void patch_then_use(Box *box, int *good, int zero) {
    box[zero].data = good;
    *box->data = 0;
}
__global__ void patch_then_wait(Box *box, int *good) {
    if (threadIdx.x == 5)
        box->data = good;
    __syncthreads();
    *box->data = 0;
}
__device__ int *slot;
__global__ void patch_slot(int *good) {
    slot = good;
}
__global__ void use_slot() {
    *slot = 0;
}

static Box *upload(int *data) {
    Box box = {data, 1}, *copy;
    cudaMalloc(&copy, sizeof box);
    cudaMemcpy(copy, &box, sizeof box, cudaMemcpyHostToDevice);
    return copy;
}

static void launch_all(int *bad, int *good) {
#define LAUNCH(kernel) kernel<<<2, 32>>>(bad, good, 0)
    LAUNCH(by_flag);
    LAUNCH(by_count);
    LAUNCH(by_enum);
    LAUNCH(by_template<false>);
    LAUNCH(by_float);
    LAUNCH(by_data);
    LAUNCH(early_return);
    LAUNCH(replaced_by_callee);
    LAUNCH(through_shared);
    LAUNCH(through_local);
    LAUNCH(swapped_in_a_long_loop);
    LAUNCH(chosen_in_a_loop);
    LAUNCH(by_warp);
    LAUNCH(by_atomic);
    LAUNCH(by_assembly);
    LAUNCH(by_assembly_exit);
    LAUNCH(only_printed);
    LAUNCH(copied_bytewise);
    LAUNCH(through_union);
    LAUNCH(measure);
    LAUNCH(relocated_by_variable);
    relocated_by_argument<<<1, 1>>>(bad, (intptr_t)good - (intptr_t)bad);
    biased<<<1, 1>>>(good - 1, good + 64);

    Box *box = upload(bad);
    patch<<<1, 1>>>(box, good);
    use_if_flagged<<<1, 1>>>(box);
    for (int bias = -1; bias <= 1; bias += 2) {
        box = upload(bad);
        patch_at<<<1, 1>>>(box + bias, -bias, good);
        use_if_flagged<<<1, 1>>>(box);
    }
    box = upload(bad);
    clear_flag<<<1, 1>>>(box);
    use_if_flagged<<<1, 1>>>(box);
    box = upload(bad);
    cudaMemset(&box->flag, 0, sizeof box->flag);
    use_if_flagged<<<1, 1>>>(box);
    patch_then_use<<<1, 1>>>(upload(bad), good, 0);
    patch_then_wait<<<1, 32>>>(upload(bad), good);
    cudaMemcpyToSymbol(slot, &bad, sizeof bad);
    patch_slot<<<1, 1>>>(good);
    use_slot<<<1, 1>>>();
}

int main(int argc, char **argv) {
    int *good, *host = (int *)calloc(64, sizeof(int));
    cudaMalloc(&good, 64 * sizeof(int));
    cudaMemset(good, 0, 64 * sizeof(int));
    launch_all(argc > 1 && strcmp(argv[1], "null") == 0 ? nullptr : host, good);
    return cudaDeviceSynchronize() != cudaSuccess;
}
