//! expect: clean
// The struct reaches the device with a host pointer in it, which is replaced before any kernel runs.
struct Track {
    int length;
    float *speeds;
};

__global__ void accelerate(Track *track) {
    track->speeds[threadIdx.x] += 1.0f;
}

int main() {
    float speeds[20] = {};
    Track track = {20, speeds};
    Track *d_track;
    float *d_speeds;
    cudaMalloc(&d_track, sizeof track);
    cudaMalloc(&d_speeds, sizeof speeds);
    cudaMemcpy(d_track, &track, sizeof track, cudaMemcpyHostToDevice);
    cudaMemcpy(d_speeds, speeds, sizeof speeds, cudaMemcpyHostToDevice);
    cudaMemcpy(&d_track->speeds, &d_speeds, sizeof(d_speeds), cudaMemcpyHostToDevice);
    accelerate<<<1, 20>>>(d_track);
    cudaMemcpy(speeds, d_speeds, sizeof speeds, cudaMemcpyDeviceToHost);
    cudaFree(d_speeds);
    cudaFree(d_track);
    return speeds[19] != 1.0f;
}
