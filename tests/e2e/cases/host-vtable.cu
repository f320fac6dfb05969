//! expect: host-vtable error
//! message: virtual functions
#include <new>

struct Shape {
    __host__ __device__ virtual float area() const {
        return 1;
    }
};

__global__ void construct(Shape *where) {
    new (where) Shape;
}
__global__ void measure(const Shape *shape, float *out) {
    *out = shape->area();
}

int main() {
    float *d_out;
    cudaMalloc(&d_out, 32 * sizeof(float));
    Shape *d_shape;
    cudaMalloc(&d_shape, sizeof(Shape));
#ifdef FIXED
    construct<<<1, 1>>>(d_shape);
#else
    Shape shape;
    cudaMemcpy(d_shape, &shape, sizeof(Shape), cudaMemcpyHostToDevice); //! cause
#endif
    measure<<<1, 1>>>(d_shape, d_out);
    return cudaDeviceSynchronize() != cudaSuccess;
}
