//! expect: clean
//! options: strict=1
// The seeds are uploaded and changed, and only what was drawn from them is wanted back.
__global__ void draw(unsigned *seeds, unsigned *rolls) {
    seeds[threadIdx.x] = seeds[threadIdx.x] * 5 + 1;
    rolls[threadIdx.x] = seeds[threadIdx.x] % 6;
}

int main() {
    unsigned seeds[32] = {2}, rolls[32];
    unsigned *d_seeds, *d_rolls;
    cudaMalloc(&d_seeds, sizeof seeds);
    cudaMalloc(&d_rolls, sizeof rolls);
    cudaMemcpy(d_seeds, seeds, sizeof seeds, cudaMemcpyHostToDevice);
    draw<<<1, 32>>>(d_seeds, d_rolls);
    cudaMemcpy(rolls, d_rolls, sizeof rolls, cudaMemcpyDeviceToHost);
    return rolls[0] != 5;
}
