//! expect: clean
// The kernels fetch four channels from an array that has one, and use the others only when they are there.
__global__ void brightness(cudaTextureObject_t image, bool has_colour, float *out) {
    float4 texel = tex2D<float4>(image, threadIdx.x, 0);
    out[threadIdx.x] = has_colour ? (texel.x + texel.y + texel.z) / 3 : texel.x;
}

__global__ void red(cudaTextureObject_t image, float *out) {
    out[threadIdx.x] += tex2D<float4>(image, threadIdx.x, 0).x;
}

__global__ void weighted(cudaTextureObject_t image, bool has_colour, float *out) {
    float4 texel = tex2D<float4>(image, threadIdx.x, 0);
    out[threadIdx.x] += has_colour ? texel.x + texel.y : texel.x;
}

int main() {
    float grey[2] = {1, 2};
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, 2, 1);
    cudaMemcpy2DToArray(array, 0, 0, grey, sizeof grey, sizeof grey, 1, cudaMemcpyHostToDevice);
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    cudaTextureDesc sampling = {};
    cudaTextureObject_t image;
    cudaCreateTextureObject(&image, &resource, &sampling, nullptr);
    float *d_out;
    cudaMalloc(&d_out, sizeof grey);
    brightness<<<1, 2>>>(image, false, d_out);
    red<<<1, 2>>>(image, d_out);
    weighted<<<1, 2>>>(image, false, d_out);
    cudaMemcpy(grey, d_out, sizeof grey, cudaMemcpyDeviceToHost);
    return grey[1] != 6;
}
