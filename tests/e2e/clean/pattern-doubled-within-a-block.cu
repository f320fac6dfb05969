//! expect: clean
//! options: strict=1
// Each copy's destination starts just where its source ends.
int main() {
    int value = 42;
    int *d_values;
    cudaMalloc(&d_values, 64 * sizeof(int));
    cudaMemcpy(d_values, &value, sizeof value, cudaMemcpyHostToDevice);
    for (int filled = 1; filled < 64; filled *= 2)
        cudaMemcpy(d_values + filled, d_values, filled * sizeof(int), cudaMemcpyDeviceToDevice);
    cudaMemcpy(&value, d_values + 63, sizeof value, cudaMemcpyDeviceToHost);
    return value != 42;
}
