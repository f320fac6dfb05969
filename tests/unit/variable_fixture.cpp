#include "tests/unit/variable_fixture.h"

#include <memory>
#include <vector>

namespace depot {

const int BAYS = 12;
enum { GATES = 3 };
double tariffs[BAYS];

struct Van {
    char plate;
    float *parcels;
};

struct Fleet : std::allocator<int> {
    unsigned open : 3;
    Van vans[2][3];
};

static void keep(const void *object) {
    __asm__ volatile("" : : "r"(object) : "memory");
}

template <class T> struct Route {
    int stops = GATES;

    __attribute__((noinline)) void drive(fixture_inspector *inspect, Van spare) {
        static int trips = 5;
        Fleet fleet{};
        std::vector<T> loads(BAYS);
        std::unique_ptr<float[]> buffer(new float[4]);
        Van *van = new Van{'v', new float[4]};
        keep(&fleet), keep(&loads), keep(&buffer), keep(&van), keep(&trips), keep(tariffs);
        inspect(&spare.parcels, reinterpret_cast<uintptr_t>(van->parcels));
        keep(this);
        delete[] van->parcels;
        delete van;
    }
};

} // namespace depot

void fixture_run(fixture_inspector *inspect) {
    depot::Route<short> route;
    route.drive(inspect, depot::Van{});
}
