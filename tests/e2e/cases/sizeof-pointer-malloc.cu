//! expect: sizeof-pointer error
//! message: sizeof(colour)
#include <cstdlib>

int main() {
    float4 *d_colour;
    cudaMalloc(&d_colour, sizeof(float4));
#ifdef FIXED
    float4 *colour = (float4 *)malloc(sizeof(*colour));
#else
    float4 *colour = (float4 *)malloc(sizeof(colour)); //! cause
#endif
    cudaMemcpy(d_colour, colour, sizeof(float4), cudaMemcpyHostToDevice);
    free(colour);
    return cudaFree(d_colour) != cudaSuccess;
}
