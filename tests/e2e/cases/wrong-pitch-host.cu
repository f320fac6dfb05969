//! expect: wrong-pitch error
//! message: pitch
int main() {
    const int rows = 12, columns = 20;
    static float levels[rows][columns] = {};
    float *d_levels;
    size_t pitch, row = sizeof levels[0];
    cudaMallocPitch(&d_levels, &pitch, row, rows);
#ifdef FIXED
    cudaMemcpy2D(d_levels, pitch, levels, row, row, rows, cudaMemcpyHostToDevice);
#else
    cudaMemcpy2D(d_levels, pitch, levels, pitch, row, rows, cudaMemcpyHostToDevice); //! cause
#endif
    return cudaFree(d_levels) != cudaSuccess;
}
