//! expect: clean
// Each copy is as long as a pointer, and is meant to be.
#include <vector>

int main() {
    std::vector<double> totals(500, 2.5);
    double *d_totals;
    cudaMalloc(&d_totals, totals.size() * sizeof(double));
    cudaMemcpy(d_totals, totals.data(), sizeof(double), cudaMemcpyHostToDevice);
    cudaMemcpy(d_totals + 499, d_totals, sizeof(*d_totals), cudaMemcpyDeviceToDevice);
    totals[0] = 0;
    cudaMemcpy(totals.data(), d_totals + 499, sizeof(totals[0]), cudaMemcpyDeviceToHost);
    cudaFree(d_totals);
    return totals[0] != 2.5;
}
