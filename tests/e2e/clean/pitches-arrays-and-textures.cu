//! expect: clean
#include <cstdio>
#include <cstdlib>
#include <cstring>

// A call must succeed in a dry run too, where only status 1, for results that need a kernel, is forgiven.
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), exit(2)))
#define CHECK(call) REQUIRE((call) == 0)

const int width = 20, height = 6, depth = 3;
const size_t row = width * sizeof(float);
static float cells[depth][height][width], back[depth][height][width];

__global__ void sample(cudaTextureObject_t texture, float *result) {
    *result = tex2D<float>(texture, 1.5f, 2.5f);
}

static void volume() {
    cudaExtent extent = make_cudaExtent(row, height, depth);
    cudaPitchedPtr d_cells;
    CHECK(cudaMalloc3D(&d_cells, extent));
    CHECK(cudaMemset3D(d_cells, 0, extent));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(cells, row, width, height);
    copy.dstPtr = d_cells;
    copy.extent = extent;
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));

    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    CHECK(cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth)));
    copy = {};
    copy.srcPtr = d_cells;
    copy.dstArray = array;
    copy.extent = make_cudaExtent(width, height, depth);
    copy.kind = cudaMemcpyDeviceToDevice;
    CHECK(cudaMemcpy3DAsync(&copy));
    copy.srcPtr = {};
    copy.dstArray = nullptr;
    copy.srcArray = array;
    copy.dstPtr = make_cudaPitchedPtr(back, row, width, height);
    copy.kind = cudaMemcpyDeviceToHost;
    CHECK(cudaMemcpy3D(&copy));
    REQUIRE(memcmp(back, cells, sizeof cells) == 0);
    CHECK(cudaFreeArray(array));
    CHECK(cudaFree(d_cells.ptr));
}

static void plane(cudaArray_t array) {
    float *d_plane;
    size_t pitch;
    CHECK(cudaMallocPitch(&d_plane, &pitch, width * sizeof(float), height));
    CHECK(cudaMemset(d_plane, 0, pitch * height));
    CHECK(cudaMemset2D(d_plane, 2 * pitch, 1, row, height / 2));
    CHECK(cudaMemcpy2D(d_plane, pitch, cells[0], row, row, height, cudaMemcpyHostToDevice));
    float column[height];
    CHECK(cudaMemcpy2D(column, sizeof(float), d_plane + 2, pitch, sizeof(float), height, cudaMemcpyDeviceToHost));
    REQUIRE(column[4] == cells[0][4][2]);
    CHECK(cudaMemcpy2DToArray(array, 0, 0, d_plane, pitch, row, height, cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy2DFromArray(back[1], row, array, 0, 0, row, height, cudaMemcpyDeviceToHost));
    REQUIRE(memcmp(back[1], cells[0], sizeof cells[0]) == 0);
    CHECK(cudaFree(d_plane));
}

int main() {
    for (int i = 0; i < depth * height * width; i++)
        cells[i / (height * width)][i / width % height][i % width] = i;
    volume();
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    CHECK(cudaMallocArray(&resource.res.array.array, &format, width, height));
    plane(resource.res.array.array);

    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    float result, *d_result;
    CHECK(cudaMalloc(&d_result, sizeof result));
    sample<<<1, 1>>>(texture, d_result);
    CHECK(cudaMemcpy(&result, d_result, sizeof result, cudaMemcpyDeviceToHost));
    CHECK(cudaDestroyTextureObject(texture));
    CHECK(cudaFreeArray(resource.res.array.array));
    CHECK(cudaFree(d_result));
    return result != cells[0][2][1];
}
