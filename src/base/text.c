#include "src/base/text.h"

#include "src/base/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct interned {
    UT_hash_handle hh;
    char string[];
};

static struct interned *pool;

static char *reserve(struct text *text, size_t more) {
    size_t needed = text->length + more + 1;
    if (!text->data || needed > text->capacity) {
        text->data = alloc_resize(text->data, needed, 2);
        text->capacity = 2 * needed;
    }
    return text->data + text->length;
}

void text_append_bytes(struct text *text, const char *bytes, size_t length) {
    char *end = reserve(text, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_append(struct text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list arguments) {
    char *formatted = NULL;
    int length = vasprintf(&formatted, format, arguments);
    if (length < 0)
        alloc_failed();
    text_append_bytes(text, formatted, (size_t)length);
    free(formatted);
}

void text_printf(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const struct text *text) {
    return text->data ? text->data : "";
}

void text_release(struct text *text) {
    free(text->data);
    *text = (struct text){0};
}

const char *text_intern_bytes(const char *bytes, size_t length) {
    struct interned *entry = NULL;
    HASH_FIND(hh, pool, bytes, length, entry);
    if (!entry) {
        entry = alloc_zeroed(1, sizeof *entry + length + 1);
        memcpy(entry->string, bytes, length);
        HASH_ADD_KEYPTR(hh, pool, entry->string, length, entry);
    }
    return entry->string;
}

const char *text_intern(const char *string) {
    return text_intern_bytes(string, strlen(string));
}

const char *text_intern_printf(const char *format, ...) {
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *interned = text_intern(text_string(&text));
    text_release(&text);
    return interned;
}

bool text_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

const char *text_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
