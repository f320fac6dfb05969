//! expect: clean
//! flags: --default-stream per-thread
#include <cstdio>
#include <cstdlib>
#include <cstring>

// A call must succeed in a dry run too, where only status 1, for results that need a kernel, is forgiven.
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), exit(2)))
#define CHECK(call) REQUIRE((call) == 0)

const int count = 256;
const size_t bytes = count * sizeof(int);
static int pattern[count];

__device__ int primes[4] = {2, 3, 5, 7};
__constant__ int limits[2] = {10, 20};
__device__ int *current;
__managed__ int rounds = 3;

static void round_trip(int *memory) {
    int back[count] = {};
    CHECK(cudaMemcpyAsync(memory, pattern, bytes, cudaMemcpyDefault));
    CHECK(cudaMemcpyAsync(back, memory, bytes, cudaMemcpyDefault));
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    REQUIRE(memcmp(back, pattern, bytes) == 0);
}

static void host_visible() {
    int *managed, *pinned, *mapped, *alias;
    CHECK(cudaMallocManaged(&managed, bytes));
    CHECK(cudaMallocHost(&pinned, bytes));
    CHECK(cudaHostAlloc(&mapped, bytes, cudaHostAllocMapped));
    CHECK(cudaHostGetDevicePointer(&alias, mapped, 0));
    round_trip(managed);
    round_trip(pinned);
    round_trip(alias);
    REQUIRE(managed[9] == 9 && pinned[9] == 9 && mapped[9] == 9);
    CHECK(cudaFree(managed));
    CHECK(cudaFreeHost(pinned));
    CHECK(cudaFreeHost(mapped));

    int *registered = (int *)aligned_alloc(4096, 4096);
    CHECK(cudaHostRegister(registered, bytes, cudaHostRegisterMapped));
    CHECK(cudaHostGetDevicePointer(&alias, registered, 0));
    round_trip(alias);
    CHECK(cudaHostUnregister(registered));
    free(registered);
}

static void pools() {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    cudaMemPool_t pool;
    CHECK(cudaMemPoolCreate(&pool, &properties));
    for (int round = 0; round < 3; round++) {
        int *first, *second;
        CHECK(cudaMallocAsync(&first, bytes, 0));
        CHECK(cudaMallocFromPoolAsync(&second, bytes, pool, 0));
        CHECK(cudaMemsetAsync(first, 0, bytes));
        round_trip(first);
        round_trip(second);
        CHECK(cudaFreeAsync(first, 0));
        CHECK(cudaFree(second));
    }
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemPoolDestroy(pool));
}

static void symbols() {
    int value, *address, *seen;
    CHECK(cudaMemcpyFromSymbol(&value, primes, sizeof value, 2 * sizeof(int)));
    REQUIRE(value == 5 && rounds == 3);
    CHECK(cudaMemcpyToSymbolAsync(limits, &value, sizeof value));
    int both[2];
    CHECK(cudaMemcpyFromSymbol(both, limits, sizeof limits));
    REQUIRE(both[0] == 5 && both[1] == 20);
    CHECK(cudaGetSymbolAddress((void **)&address, primes));
    CHECK(cudaMemcpy(&value, address + 3, sizeof value, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpyToSymbol(current, &address, sizeof(address)));
    CHECK(cudaMemcpyFromSymbol(&seen, current, sizeof(current)));
    REQUIRE(value == 7 && seen == address);
}

static void peer_and_batch() {
    int *first, *second, *back;
    CHECK(cudaMalloc(&first, bytes));
    CHECK(cudaMalloc(&second, bytes));
    CHECK(cudaMallocHost(&back, bytes));
    round_trip(first);
    CHECK(cudaMemcpyPeer(second, 0, first, 0, bytes));
    CHECK(cudaDeviceSynchronize());
#if CUDART_VERSION >= 12080
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    void *targets[] = {back, back + count / 2}, *sources[] = {second + count / 2, second};
    size_t sizes[] = {bytes / 2, bytes / 2}, from = 0;
    cudaMemcpyAttributes attributes = {};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
#if CUDART_VERSION >= 13000
    CHECK(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &from, 1, stream));
#else
    size_t failed;
    CHECK(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &from, 1, &failed, stream));
#endif
    CHECK(cudaStreamSynchronize(stream));
    REQUIRE(back[0] == count / 2 && back[count / 2 + 1] == 1);
#endif
    CHECK(cudaDeviceReset()); // frees all three
}

int main() {
    for (int i = 0; i < count; i++)
        pattern[i] = i;
    host_visible();
    pools();
    symbols();
    peer_and_batch();
    pools();
}
