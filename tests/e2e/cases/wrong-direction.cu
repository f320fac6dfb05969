//! expect: wrong-direction error
int main() {
    int votes[12] = {7};
    int *d_votes;
    cudaMalloc(&d_votes, sizeof votes);
    cudaMemset(d_votes, 0, sizeof votes);
#ifdef FIXED
    cudaMemcpy(votes, d_votes, sizeof votes, cudaMemcpyDeviceToHost);
#else
    cudaMemcpy(votes, d_votes, sizeof votes, cudaMemcpyHostToDevice); //! cause
#endif
    cudaFree(d_votes);
    return votes[0] != 0;
}
