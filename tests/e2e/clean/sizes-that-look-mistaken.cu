//! expect: clean
#include <cstdio>
#include <cstdlib>

// A call must succeed in a dry run too, where only status 1, for results that need a kernel, is forgiven.
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), exit(2)))
#define CHECK(call) REQUIRE((call) == 0)

struct Series {
    int length;
    float *samples;
};

struct Link {
    Link *next;
    int value;
};

static void upload(void *target, const void *d_samples, size_t bytes) {
    CHECK(cudaMemcpy(target, d_samples, bytes, cudaMemcpyHostToDevice));
}

// Here the size of a pointer, or a count without sizeof, is what is meant.
int main() {
    const int count = 64;
    float *samples = (float *)calloc(count, sizeof(float));
    float *d_samples;
    Series *d_series;
    CHECK(cudaMalloc(&d_samples, count * sizeof(float)));
    CHECK(cudaMalloc(&d_series, sizeof(Series)));
    upload(&d_series->samples, &d_samples, sizeof(d_samples));

    void *d_slot;
    CHECK(cudaMalloc(&d_slot, sizeof(d_slot)));
    CHECK(cudaMemset(d_slot, 0, sizeof(d_slot)));

    for (size_t part = 0; part < sizeof(float); part++)
        CHECK(cudaMemcpy((char *)d_samples + part * count, (char *)samples + part * count, count,
                         cudaMemcpyHostToDevice));
    unsigned char packed[count];
    CHECK(cudaMemcpy(packed, d_samples, count, cudaMemcpyDeviceToHost));
    float corners[4];
    CHECK(cudaMemcpy(corners, d_samples, 4, cudaMemcpyDeviceToHost));
    free(samples);

    size_t chunk = count * 4;
    float *chunks = (float *)calloc(4, chunk);
    CHECK(cudaMemcpy(chunks, d_samples, chunk, cudaMemcpyDeviceToHost));
    free(chunks);

    Link *d_links;
    CHECK(cudaMalloc(&d_links, count * sizeof(Link)));
    CHECK(cudaMemset(d_links, 0, sizeof(d_links->next)));
    size_t address = (size_t)d_samples;
    CHECK(cudaMemcpy(d_samples, &address, sizeof(d_samples), cudaMemcpyHostToDevice));
}
