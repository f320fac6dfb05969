//! expect: device-overflow error
//! message: d_posts
int main() {
    const int spans = 40;
    float posts[spans + 1] = {};
    float *d_posts;
#ifdef FIXED
    cudaMalloc(&d_posts, (spans + 1) * sizeof(float));
#else
    cudaMalloc(&d_posts, spans * sizeof(float));
#endif
    cudaError_t result = cudaMemcpy(d_posts, posts, sizeof posts, cudaMemcpyHostToDevice); //! cause
    cudaFree(d_posts);
    return result != cudaSuccess;
}
