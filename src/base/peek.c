#include "src/base/peek.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

/* write() also reports a bad address instead of faulting. */
bool peek_through_pipe(uintptr_t address, void *out, size_t size) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool whole = true;
    for (size_t done = 0; whole && done < size; done += PIPE_BUF) {
        size_t part = size - done < PIPE_BUF ? size - done : PIPE_BUF;
        whole = write(ends[1], (const void *)(address + done), part) == (ssize_t)part &&
                read(ends[0], (char *)out + done, part) == (ssize_t)part;
    }
    close(ends[0]);
    close(ends[1]);
    return whole;
}

bool peek(uintptr_t address, void *out, size_t size) {
    struct iovec local = {out, size};
    struct iovec remote = {(void *)address, size};
    ssize_t got = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    if (got < 0 && (errno == ENOSYS || errno == EPERM))
        return peek_through_pipe(address, out, size);
    return got == (ssize_t)size;
}

bool peek_readable(uintptr_t address) {
    char byte = 0;
    return peek(address, &byte, 1);
}

bool peek_mapped(uintptr_t address) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    unsigned char resident = 0;
    return mincore((void *)(address & ~(page - 1)), 1, &resident) == 0 || errno != ENOMEM;
}
