// With -DFRAMEWORK, a library that calls new and delete. With -DREPLACED, one that replaces them. Otherwise a program
// that opens the first, and hands it blocks or prints what it is given.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <new>

#if defined(FRAMEWORK)
extern "C" void *framework_new(size_t size) {
    void *volatile block = operator new(size);
    return block;
}

extern "C" void framework_delete(void *block, size_t size) {
    operator delete(block, size);
    asm volatile("");
}
#elif defined(REPLACED)
void *operator new(size_t size) {
    if (size == 77)
        puts("replaced new");
    return malloc(size);
}

void operator delete(void *block) noexcept {
    free(block);
}
#else
extern "C" int cudaMalloc(void **slot, size_t size);
extern "C" int cudaMemcpy(void *to, const void *from, size_t size, int kind);

static void *(*framework_new)(size_t size);
static void (*framework_delete)(void *block, size_t size);

static void upload(const void *block, size_t size) {
    void *device = nullptr;
    cudaMalloc(&device, 1 << 16);
    cudaMemcpy(device, block, size, 1);
}

// One address is the framework's, then the program's, and then the framework's again with more bytes in its chunk.
static int pass_around(bool uses_malloc, size_t uploaded) {
    void *first = framework_new(100);
    framework_delete(first, 100);
    void *volatile own = uses_malloc ? malloc(90) : operator new(90);
    if (uploaded)
        upload(own, uploaded);
    framework_delete(own, 90);
    void *again = framework_new(104);
    upload(again, 104);
    return own == first && again == first ? 0 : 2;
}

int main(int, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW);
    framework_new = reinterpret_cast<decltype(framework_new)>(dlsym(library, "framework_new"));
    framework_delete = reinterpret_cast<decltype(framework_delete)>(dlsym(library, "framework_delete"));
    upload(argv[0], 1);
    if (strcmp(argv[2], "new") == 0 || strcmp(argv[2], "malloc") == 0)
        return pass_around(argv[2][0] == 'm', atol(argv[3]));
    if (strcmp(argv[2], "large") == 0)
        upload(framework_new(8000), 9000);
    if (strcmp(argv[2], "slot") == 0) {
        Dl_info info;
        dladdr(dlsym(library, "framework_new"), &info);
        dladdr(*reinterpret_cast<void **>(static_cast<char *>(info.dli_fbase) + strtol(argv[3], nullptr, 16)), &info);
        puts(info.dli_fname);
    }
    framework_delete(framework_new(77), 77);
    framework_delete(framework_new(0), 0);
    framework_delete(nullptr, 0);
    try {
        framework_new(size_t{1} << 60);
    } catch (const std::bad_alloc &) {
        puts("thrown");
    }
}
#endif
