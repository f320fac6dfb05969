// loader LOADS LIBRARY [ARGUMENT...]: opens a library as Python opens an extension and calls its main(), LOADS times.
// Every load but the last does the `by-value` job correctly, and is closed again.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char *warm_up[] = {argv[2], "by-value", "fixed", NULL};
    int status = 0;
    for (int left = atoi(argv[1]); left > 0 && status == 0; left--) {
        void *library = dlopen(argv[2], RTLD_NOW | RTLD_LOCAL);
        int (*entry)(int, char **) = library ? (int (*)(int, char **))dlsym(library, "main") : NULL;
        if (!entry) {
            fprintf(stderr, "%s\n", dlerror());
            return 2;
        }
        status = left > 1 ? entry(3, warm_up) : entry(argc - 2, argv + 2);
        if (left > 1)
            dlclose(library);
    }
    return status;
}
