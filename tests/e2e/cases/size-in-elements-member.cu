//! expect: size-in-elements error
//! message: `series.length`
struct Series {
    int length;
};

int main() {
    Series series = {96};
    float *d_levels;
    cudaMalloc(&d_levels, series.length * sizeof(float));
#ifdef FIXED
    cudaMemset(d_levels, 0, series.length * sizeof(float));
#else
    cudaMemset(d_levels, 0, series.length); //! cause
#endif
    return cudaFree(d_levels) != cudaSuccess;
}
