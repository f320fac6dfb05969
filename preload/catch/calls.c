#include "preload/catch/calls.h"

#include "src/base/alloc.h"
#include "src/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALLOCATE(what) .kind = EVENT_ALLOCATE, .memory = MEMORY_##what
#define IMPORT(what) ALLOCATE(what), .action = ACTION_IMPORT
#define EXPORT .kind = EVENT_WRITE, .action = ACTION_EXPORT
#define EXPOSE(what) .kind = EVENT_EXPOSE, .memory = MEMORY_##what
#define FREE(what) .kind = EVENT_FREE, .memory = MEMORY_##what
#define COPY .kind = EVENT_COPY
#define FILL(bytes) .kind = EVENT_FILL, .unit = (bytes)
#define WRITE(bytes) .kind = EVENT_WRITE, .bytes_written = (bytes)
#define LAUNCH .kind = EVENT_LAUNCH
#define HOST_FUNCTION(step) .kind = EVENT_HOST_FUNCTION, .action = ACTION_##step
#define RESET(step) .kind = EVENT_RESET, .action = ACTION_##step
#define STATUS(step) .kind = EVENT_OTHER, .action = ACTION_##step
#define STREAMS(step) .kind = EVENT_STREAM, .action = ACTION_##step
#define SYNCHRONIZE(step) .kind = EVENT_SYNCHRONIZE, .action = ACTION_##step
#define CODE(step) .kind = EVENT_CODE, .action = ACTION_##step
#define PROFILER(step) .kind = EVENT_PROFILER, .action = ACTION_##step
#define TEXTURE(step) .kind = EVENT_TEXTURE, .action = ACTION_##step
#define GRAPH(step) .kind = EVENT_GRAPH, .action = ACTION_##step
#define INSTANTIATE GRAPH(COPY_GRAPH), .makes_executable = true
#define ADD(what) .kind = EVENT_##what, .action = ACTION_ADD_NODE, .memory = MEMORY_POOL
#define EDIT(what) GRAPH(EDIT_NODE), .node_kind = EVENT_##what, .memory = MEMORY_POOL
#define BEHIND(overload) , .wrapper = #overload
#define FREQUENT , .is_frequent = true
#define CHORE , .is_chore = true

#define ROW(function, twin, ...)                                                                                       \
    { .name = #function, .id = CALL_##function, .is_per_thread = (twin), __VA_ARGS__ }
#define RUNTIME(function, suffix, meaning, ...) ROW(function, IS_TWIN, meaning, .roles = {__VA_ARGS__}),
#define DRIVER(function, meaning, ...) ROW(function, IS_TWIN, .is_driver = true, meaning, .roles = {__VA_ARGS__}),

const struct call_row call_rows[CALL_PER_THREAD + CALL_COUNT] = {
#define IS_TWIN false
#include "preload/catch/calls.def"
#undef IS_TWIN
#define IS_TWIN true
#include "preload/catch/calls.def"
};

#undef RUNTIME
#undef DRIVER
#define RUNTIME(...)
#define DRIVER(...)
#define CUDA_12(function, release, meaning, ...)                                                                       \
    {release,                                                                                                          \
     {ROW(function, false, meaning, .roles = {__VA_ARGS__}), ROW(function, true, meaning, .roles = {__VA_ARGS__})}},

static const struct older_form {
    unsigned long release;
    struct call_row twins[2];
} older_forms[] = {
#include "preload/catch/calls.def"
};

static const struct older_form *older_form_of(const struct call_row *row) {
    for (size_t i = 0; i < ARRAY_LENGTH(older_forms); i++)
        if (older_forms[i].twins[0].id == row->id)
            return &older_forms[i];
    return NULL;
}

const struct call_row *call_row_in_cuda_12(const struct call_row *row) {
    const struct older_form *older = older_form_of(row);
    return older ? &older->twins[row->is_per_thread] : row;
}

/* The digits of a final `_v2` or `_v3020`; null if there is no such ending. */
static const char *version_in(const char *name) {
    const char *last = strrchr(name, '_');
    return last && last[1] == 'v' && isdigit((unsigned char)last[2]) ? last + 2 : NULL;
}

static const struct call_row *find_row(const char *name, size_t length) {
    enum { SUFFIX_LENGTH = sizeof "_ptds" - 1 };
    bool is_per_thread = length > SUFFIX_LENGTH && text_starts_with(name + length - SUFFIX_LENGTH, "_pt");
    if (is_per_thread)
        length -= SUFFIX_LENGTH;
    for (const struct call_row *row = call_rows; row < call_rows + CALL_COUNT; row++)
        if (strncmp(row->name, name, length) == 0 && row->name[length] == '\0')
            return is_per_thread ? row + CALL_PER_THREAD : row;
    return NULL;
}

bool call_name_is_per_thread(const char *exported) {
    return text_ends_with(exported, "_ptds") || text_ends_with(exported, "_ptsz");
}

/* CUPTI appends the release that introduced a runtime function. A version of one digit is part of the name. */
const struct call_row *call_row_named(const char *name) {
    const char *release = version_in(name);
    if (!release || !release[1])
        return find_row(name, strlen(name));
    const struct call_row *row = find_row(name, (size_t)(release - name) - strlen("_v"));
    const struct older_form *older = row ? older_form_of(row) : NULL;
    return older && older->release == strtoul(release, NULL, 10) ? &older->twins[row->is_per_thread] : row;
}

static char written_names[CALL_COUNT][48];

__attribute__((constructor)) static void shorten_names(void) {
    for (size_t i = 0; i < CALL_COUNT; i++) {
        const char *name = call_rows[i].name;
        size_t length = strlen(name) - (version_in(name) ? strlen("_v2") : 0);
        snprintf(written_names[i], sizeof written_names[i], "%.*s", (int)length, name);
    }
}

const char *call_written_name(const struct call_row *row) {
    return written_names[row->id];
}
