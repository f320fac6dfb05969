//! expect: clean
// The host can write and read these directly. So it can the value of a device pointer, and no bytes of anything.
#include <cstdio>
#include <cstring>

int main() {
    const size_t bytes = 1 << 16;
    char *pinned, *managed, *d_bytes;
    cudaMallocHost(&pinned, bytes);
    cudaMallocManaged(&managed, bytes);
    cudaMalloc(&d_bytes, bytes);
    memset(managed, 7, bytes);
    FILE *file = tmpfile();
    bool is_written = fwrite(managed, bytes, 1, file) == 1 && fwrite(&d_bytes, sizeof d_bytes, 1, file) == 1;
    fwrite(d_bytes, 1, 0, file);
    rewind(file);
    return is_written && fread(pinned, bytes, 1, file) == 1 && pinned[bytes - 1] == 7 ? 0 : 2;
}
