#include "src/model/untouched.h"

#include "src/base/bits.h"

#include <fcntl.h>
#include <unistd.h>

enum { ENTRIES_AT_ONCE = 256 };

static const uint64_t PRESENT_OR_SWAPPED = (uint64_t)3 << 62;

static bool are_absent(int pagemap, uintptr_t start, size_t size) {
    uint64_t entries[ENTRIES_AT_ONCE];
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t end = (start + size - 1) / page_size + 1;
    for (size_t page = start / page_size; page < end; page += ENTRIES_AT_ONCE) {
        size_t count = smaller(end - page, ENTRIES_AT_ONCE);
        size_t bytes = count * sizeof *entries;
        if (pread(pagemap, entries, bytes, (off_t)(page * sizeof *entries)) != (ssize_t)bytes)
            return false;
        for (size_t i = 0; i < count; i++)
            if (entries[i] & PRESENT_OR_SWAPPED)
                return false;
    }
    return true;
}

bool pages_are_untouched(uintptr_t start, size_t size) {
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (pagemap < 0)
        return false;
    /* A sandbox may call every page absent, and then does so of this stack too. */
    bool is_untouched = are_absent(pagemap, start, size) && !are_absent(pagemap, (uintptr_t)&pagemap, sizeof pagemap);
    close(pagemap);
    return is_untouched;
}
