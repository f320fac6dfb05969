//! expect: shallow-copy error
//! message: meshes[2].vertices
struct Mesh {
    int count;
    float *vertices;
};
struct Scene {
    int count;
    Mesh *meshes;
};

__global__ void flatten(Scene *scene) {
    for (int i = 0; i < scene->count; i++)
        scene->meshes[i].vertices[threadIdx.x] = 0;
}

int main() {
    Mesh meshes[3] = {};
    for (Mesh &mesh : meshes)
        cudaMalloc(&mesh.vertices, 32 * sizeof(float));
#ifndef FIXED
    meshes[2].vertices = new float[32];
#endif
    Scene staged = {3, nullptr}, *scene;
    cudaMalloc(&staged.meshes, sizeof meshes);
    cudaMemcpy(staged.meshes, meshes, sizeof meshes, cudaMemcpyHostToDevice); //! cause
    cudaMalloc(&scene, sizeof(Scene));
    cudaMemcpy(scene, &staged, sizeof(Scene), cudaMemcpyHostToDevice);
    flatten<<<1, 32>>>(scene);
    return cudaDeviceSynchronize() != cudaSuccess;
}
