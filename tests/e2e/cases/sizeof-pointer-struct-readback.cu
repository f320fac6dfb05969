//! expect: sizeof-pointer error
//! message: d_score
struct Score {
    int home, away, period, seconds_left;
};

__global__ void start_match(Score *score) {
    *score = {0, 0, 1, 1200};
}

int main() {
    Score score = {};
    Score *d_score;
    cudaMalloc(&d_score, sizeof(Score));
    start_match<<<1, 1>>>(d_score);
#ifdef FIXED
    cudaMemcpy(&score, d_score, sizeof(*d_score), cudaMemcpyDeviceToHost);
#else
    cudaMemcpy(&score, d_score, sizeof(d_score), cudaMemcpyDeviceToHost); //! cause
#endif
    cudaFree(d_score);
    return score.seconds_left != 1200;
}
