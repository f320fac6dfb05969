/* What a program's file says about how it was built. The program is never run. Versions read 12090 for CUDA 12.9. */
#ifndef PTRGUARD_CLI_DOCTOR_BINARY_H
#define PTRGUARD_CLI_DOCTOR_BINARY_H

#include <stdbool.h>

enum { BINARY_ARCHITECTURE_LIMIT = 256 };

struct binary {
    const char *shared_runtime; /* "libcudart.so.13", or null */
    bool has_static_runtime;
    bool links_driver;
    bool is_dynamic;
    bool is_set_id;
    bool has_symbols;
    bool has_debug_information;
    const char *debug_file; /* the name of a separate one, or null */
    bool cubin_for[BINARY_ARCHITECTURE_LIMIT];
    bool ptx_for[BINARY_ARCHITECTURE_LIMIT];
    int toolkit_version; /* 0 when unknown; the minor version may be too low */
    int ptx_version;     /* of the oldest driver that can compile its PTX; 0 when unknown */
};

/* Returns null, or why the file cannot be examined. */
const char *binary_examine(struct binary *out, const char *path);

#endif
