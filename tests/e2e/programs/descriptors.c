// descriptors FILE: closes every descriptor as a daemon does, and opens FILE under each number. It then makes a mistake
// from deep in the stack, and says whether anything else used its descriptors, or brought in a C++ library.
#define _GNU_SOURCE
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { FIRST = 3, END = 24 };

static void descend(int *d_value, int levels) {
    volatile char padding[8192] = {0};
    if (levels > 0)
        descend(d_value, levels - 1);
    else
        cudaMemset(d_value, padding[0], 2 * sizeof *d_value);
}

int main(int argc, char **argv) {
    int *d_value = NULL;
    if (argc < 2 || cudaMalloc((void **)&d_value, sizeof *d_value) != cudaSuccess)
        return 2;
    for (int descriptor = FIRST; descriptor < END; descriptor++) {
        close(descriptor);
        if (open(argv[1], O_RDWR) != descriptor)
            return 2;
    }
    descend(d_value, 16);
    for (int descriptor = FIRST; descriptor < END; descriptor++)
        if (lseek(descriptor, 0, SEEK_CUR) != 0)
            printf("descriptor %d was used\n", descriptor);
    if (dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD))
        puts("libstdc++ was loaded");
    return 0;
}
