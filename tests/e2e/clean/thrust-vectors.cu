//! expect: clean
#include <cstdio>
#include <cstdlib>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>

// A call must succeed in a dry run too, where only status 1, for results that need a kernel, is forgiven.
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), exit(2)))
#define CHECK(call) REQUIRE((call) == 0)

int main() {
    thrust::host_vector<int> ones(100, 1);
    thrust::device_vector<int> numbers = ones;
    numbers[3] = 11;
    REQUIRE(numbers[3] == 11 && numbers[4] == 1);
    CHECK(cudaMemset(thrust::raw_pointer_cast(numbers.data()), 0, sizeof(int)));
    numbers.resize(200, 2);
    return thrust::reduce(numbers.begin(), numbers.end()) != 309;
}
