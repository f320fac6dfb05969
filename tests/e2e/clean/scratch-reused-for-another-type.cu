//! expect: clean
//! options: strict=1
// One block holds floats, then integers, then a table of pointers. Each is read as what it was last written as.
__global__ void truncate(const float *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x];
}

__global__ void point_at(float **table, float *row) {
    table[0] = row;
}

__global__ void bump(float **table) {
    table[0][threadIdx.x] += 1;
}

int main() {
    float values[32] = {2.5f};
    int whole[32];
    float *d_scratch, *d_row;
    cudaMalloc(&d_scratch, sizeof values);
    cudaMalloc(&d_row, sizeof values);
    cudaMemcpy(d_row, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemcpy(d_scratch, values, sizeof values, cudaMemcpyHostToDevice);
    truncate<<<1, 32>>>(d_scratch, (int *)d_scratch);
    cudaMemcpy(whole, d_scratch, sizeof whole, cudaMemcpyDeviceToHost);
    cudaMemcpy(d_scratch, values, sizeof values, cudaMemcpyHostToDevice);
    point_at<<<1, 1>>>((float **)d_scratch, d_row);
    bump<<<1, 32>>>((float **)d_scratch);
    cudaMemcpy(values, d_row, sizeof values, cudaMemcpyDeviceToHost);
    return whole[0] != 2 || values[0] != 3.5f;
}
