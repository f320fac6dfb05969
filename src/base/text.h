/* Strings: a growing buffer, and an interned pool for names that are kept for good. */
#ifndef PTRGUARD_BASE_TEXT_H
#define PTRGUARD_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Zero-initialise to get an empty one. */
struct text {
    char *data;
    size_t length;
    size_t capacity;
};

void text_append(struct text *text, const char *string);
void text_append_bytes(struct text *text, const char *bytes, size_t length);
__attribute__((format(printf, 2, 3))) void text_printf(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vprintf(struct text *text, const char *format, va_list arguments);
const char *text_string(const struct text *text); /* never null */
void text_release(struct text *text);

/* Equal strings give the same pointer, which is never freed. Not thread-safe. */
const char *text_intern(const char *string);
const char *text_intern_bytes(const char *bytes, size_t length);
__attribute__((format(printf, 1, 2))) const char *text_intern_printf(const char *format, ...);

bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);
const char *text_base_name(const char *path);

#endif
