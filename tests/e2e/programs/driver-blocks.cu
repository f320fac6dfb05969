// driver-blocks LIBRARY: prints the resident bytes that each small heap block takes when that library makes it.
#include <cstdio>
#include <dlfcn.h>

static long resident_bytes() {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (fscanf(file, "%*s %ld", &pages) != 1)
        pages = 0;
    fclose(file);
    return pages * 4096;
}

int main(int, char **argv) {
    const long count = 200000;
    auto make_block = (void (*)())dlsym(dlopen(argv[1], RTLD_NOW), "mock_make_block");
    cudaFree(nullptr);
    long before = resident_bytes();
    for (long i = 0; i < count; i++)
        make_block();
    printf("%ld\n", (resident_bytes() - before) / count);
}
