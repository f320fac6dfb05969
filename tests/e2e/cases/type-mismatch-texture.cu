//! expect: type-mismatch warning
//! message: `wind` is made with 1 channel
__global__ void squared_speed(cudaTextureObject_t texture, float *out, int count) {
    if (threadIdx.x >= count)
        return;
    float2 velocity = tex2D<float2>(texture, threadIdx.x, 0);
    out[threadIdx.x] = velocity.x * velocity.x + velocity.y * velocity.y;
}

int main() {
    float velocities[4] = {3, 4, 5, 12}, speeds[2];
    cudaArray_t wind;
#ifdef FIXED
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float2>();
    cudaMallocArray(&wind, &format, 2, 1);
#else
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&wind, &format, 4, 1); //! cause
#endif
    cudaMemcpy2DToArray(wind, 0, 0, velocities, sizeof velocities, sizeof velocities, 1, cudaMemcpyHostToDevice);
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = wind;
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    float *d_speeds;
    cudaMalloc(&d_speeds, sizeof speeds);
    squared_speed<<<1, 32>>>(texture, d_speeds, 2);
    cudaMemcpy(speeds, d_speeds, sizeof speeds, cudaMemcpyDeviceToHost);
    cudaDestroyTextureObject(texture);
    cudaFreeArray(wind);
    return speeds[1] != 169;
}
