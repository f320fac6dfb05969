#include "src/base/cupti_places.h"

#include "src/base/alloc.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct search {
    bool (*accept)(const char *path, void *context);
    void *context;
};

static bool try_folder(const struct search *search, const char *root, const char *folder) {
    static const char *const names[] = {"libcupti.so.13", "libcupti.so.12"};
    char path[PATH_MAX];
    for (size_t i = 0; root && i < ARRAY_LENGTH(names); i++)
        if (snprintf(path, sizeof path, "%s%s%s", root, folder, names[i]) < (int)sizeof path &&
            search->accept(path, search->context))
            return true;
    return false;
}

static bool try_toolkit(const struct search *search, const char *root) {
    return try_folder(search, root, "/lib64/") || try_folder(search, root, "/extras/CUPTI/lib64/") ||
           try_folder(search, root, "/lib/");
}

void cupti_places_each(const char *configured, bool (*accept)(const char *path, void *context), void *context) {
    const struct search search = {accept, context};
    if (!try_folder(&search, "", "") && !try_folder(&search, configured, "/") &&
        !try_toolkit(&search, getenv("CUDA_HOME")))
        try_toolkit(&search, "/usr/local/cuda");
}
