// The second file of mistakes.cu when that is built with -rdc=true.
__device__ int twice(int value) {
    return 2 * value;
}
