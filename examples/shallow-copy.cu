// The struct goes to the device, but the array that it points to stays behind. Build with -DFIXED for the cure.
#include <cstdio>
#include <cstdlib>

struct Image {
    int size;
    float *pixels;
};

__global__ void brighten(Image *image) {
    image->pixels[threadIdx.x] += 0.25f;
}

int main() {
    Image image = {256, (float *)calloc(256, sizeof(float))};
    Image *d_image;
    cudaMalloc(&d_image, sizeof(Image));
#ifndef FIXED
    cudaMemcpy(d_image, &image, sizeof(Image), cudaMemcpyHostToDevice);
#else
    Image staged = image;
    cudaMalloc(&staged.pixels, image.size * sizeof(float));
    cudaMemcpy(staged.pixels, image.pixels, image.size * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_image, &staged, sizeof(Image), cudaMemcpyHostToDevice);
#endif
    brighten<<<1, image.size>>>(d_image);
    printf("brighten: %s\n", cudaGetErrorString(cudaDeviceSynchronize()));
    return 0;
}
