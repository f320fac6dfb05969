// mistakes NAME [fixed]: makes one mistake, or does the same job correctly. Valid as CUDA, C++ and C, and as a library.
// A marker names each line that should be blamed.
#include "mistakes.h"

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

#ifdef __CUDACC_RDC__
__device__ int twice(int value);
#elif defined __CUDACC__
static __device__ int twice(int value) {
    return 2 * value;
}
#endif

#ifdef __CUDACC__
__global__ void double_all(int *values) {
    values[threadIdx.x] = twice(values[threadIdx.x]);
}
#endif

static inline void allocate_by_value(int *d_new, size_t bytes) {
    cudaMalloc((void **)&d_new, bytes); //! by-value
}

static inline void allocate(int **d_new, size_t bytes) {
    cudaMalloc((void **)d_new, bytes);
}

static APART void by_value(int fixed) {
    int *d_own = NULL;
    if (fixed)
        allocate(&d_own, BYTES);
    else
        allocate_by_value(d_own, BYTES);
    cudaMemset(d_own, 0, BYTES);
    cudaFree(d_own);
}

static inline void upload_pointer_size(int *d_to, const int *from) {
    cudaMemcpy(d_to, from, sizeof(from), cudaMemcpyHostToDevice); //! sizeof
}

// Apart, or the compiler would merge its call with the one above, which moves as many bytes.
static APART void upload_two(int *d_to, const int *from) {
    cudaMemcpy(d_to, from, 2 * sizeof(*from), cudaMemcpyHostToDevice);
}

static APART void upload_by_macro(int *d_values, const int *values) {
    UPLOAD(d_values, values, ROWS * sizeof(values)); //! header-macro
    puts("uploaded");
}

static inline void send(int *d_to, const int *from, size_t bytes) {
    cudaMemcpy(d_to, from, bytes, cudaMemcpyHostToDevice); //! stack-overflow
}

static APART void send_half(int *d_values, int fixed) {
    int half[COUNT / 2] = {0};
    send(d_values, half, fixed ? sizeof half : BYTES);
}

static inline void bump(int *counts) {
    counts[2] += 1; //! dereference
}

APART cudaError_t clear(int *d_to, size_t bytes) {
    return cudaMemset(d_to, 0, bytes); //! tail-call
}

static inline void act(const char *name, int fixed, int *d_values, int *values) {
    if (strcmp(name, "by-value") == 0)
        by_value(fixed);
    else if (strcmp(name, "sizeof") == 0 && !fixed)
        upload_pointer_size(d_values, values);
    else if (strcmp(name, "sizeof") == 0)
        upload_two(d_values, values);
    else if (strcmp(name, "header-macro") == 0 && !fixed)
        upload_by_macro(d_values, values);
    else if (strcmp(name, "header-macro") == 0)
        UPLOAD(d_values, values, BYTES);
    else if (strcmp(name, "stack-overflow") == 0)
        send_half(d_values, fixed);
    else if (strcmp(name, "dereference") == 0)
        bump(fixed ? values : d_values);
    else if (strcmp(name, "tail-call") == 0)
        clear(d_values + !fixed, BYTES);
    else
        abort();
}

int main(int argc, char **argv) {
    int *values = (int *)calloc(COUNT, sizeof(int));
    int *d_values = NULL;
    if (argc < 2 || cudaMalloc((void **)&d_values, BYTES) != cudaSuccess)
        abort();
    cudaMemset(d_values, 0, BYTES);
    act(argv[1], argc > 2, d_values, values);
#ifdef __CUDACC__
    double_all<<<1, COUNT>>>(d_values);
#endif
    cudaMemcpy(values, d_values, BYTES, cudaMemcpyDeviceToHost);
    cudaFree(d_values);
    free(values);
    return 0;
}
