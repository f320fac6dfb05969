//! expect: malloc-bad-slot error
//! message: d_marks
int main() {
    int *d_marks = nullptr;
#ifdef FIXED
    cudaError_t result = cudaMalloc((void **)&d_marks, 30 * sizeof(int));
#else
    cudaError_t result = cudaMalloc((void **)d_marks, 30 * sizeof(int)); //! cause
#endif
    cudaFree(d_marks);
    return result != cudaSuccess;
}
