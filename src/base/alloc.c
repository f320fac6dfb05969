#include "src/base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*failure_handler)(void);

void alloc_on_failure(void (*handler)(void)) {
    failure_handler = handler;
}

void alloc_failed(void) {
    if (failure_handler)
        failure_handler();
    (void)fputs("ptrguard: out of memory\n", stderr);
    _Exit(2);
}

static void *checked(void *block) {
    if (!block)
        alloc_failed();
    return block;
}

void *alloc_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *alloc_resize(void *block, size_t count, size_t size) {
    return checked(reallocarray(block, count ? count : 1, size ? size : 1));
}

void *alloc_copy(const void *bytes, size_t size) {
    void *copy = alloc_resize(NULL, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *alloc_string(const char *string) {
    return alloc_copy(string, strlen(string) + 1);
}

char *alloc_substring(const char *start, size_t length) {
    return checked(strndup(start, length));
}

void *alloc_grow(void *items, size_t count, size_t size) {
    if (items && (count & (count - 1)) != 0)
        return items;
    return alloc_resize(items, count ? 2 * count : 1, size);
}
