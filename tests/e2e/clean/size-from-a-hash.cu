//! expect: clean
// A test draws its sizes from products that are meant to wrap.
int main(int argc, char **) {
    for (unsigned seed = 1000 + argc; seed < 1006; seed++) {
        unsigned hash = seed * 2654435761u;
        char *d_low, *d_high;
        cudaMalloc(&d_low, (hash % 1000 + 1) * sizeof(int));
        cudaMalloc(&d_high, ((seed * 2654435761u) >> 20) * 4 + 4);
        if (cudaFree(d_low) != cudaSuccess || cudaFree(d_high) != cudaSuccess)
            return 1;
    }
}
