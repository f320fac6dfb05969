#include "src/rules/contents/host_twin.h"

#include "src/base/alloc.h"
#include "src/base/bits.h"
#include "src/base/peek.h"
#include "src/model/world.h"
#include "src/rules/naming.h"
#include "src/site/program/module.h"

#include <ctype.h>
#include <string.h>

enum { MOST_UPLOADS = 64, SAMPLES = 16, MOST_DEPTHS = 4, MOST_HEAP_BLOCKS = 1 << 16, MOST_CANDIDATES = 8 };

static uintptr_t uploads[MOST_UPLOADS];
static size_t upload_count;

COMMON void host_twin_note_upload(uintptr_t source) {
    uploads[upload_count++ % MOST_UPLOADS] = source;
}

bool host_twin_has_seen_upload(void) {
    return upload_count > 0;
}

static bool was_uploaded(uintptr_t start, size_t size) {
    for (size_t i = 0; i < smaller(upload_count, MOST_UPLOADS); i++)
        if (uploads[i] - start < size)
            return true;
    return false;
}

/* Returns how many words it took. One that cannot be read is 0. */
static size_t sample(uintptr_t start, size_t size, uint64_t out[SAMPLES]) {
    size_t words = size / sizeof *out;
    size_t samples = smaller(words, SAMPLES);
    for (size_t i = 0; i < samples; i++) {
        /* An odd step keeps out of any one column of a matrix. */
        size_t index = i * ((words / samples - 1) | 1) % words;
        if (!peek_through_pipe(start + index * sizeof *out, &out[i], sizeof *out))
            out[i] = 0;
    }
    return samples;
}

bool host_bytes_are_filled(uintptr_t start, size_t size) {
    uint64_t words[SAMPLES];
    size_t samples = sample(start, size, words);
    size_t filled = 0;
    for (size_t i = 0; i < samples; i++)
        filled += words[i] != 0;
    return 2 * filled > samples;
}

bool host_bytes_vary(uintptr_t start, size_t size) {
    uint64_t words[SAMPLES];
    size_t samples = sample(start, size, words);
    size_t changes = 0;
    for (size_t i = 1; i < samples; i++)
        changes += words[i] != words[i - 1];
    return 4 * changes > 3 * (size_t)SAMPLES;
}

/* `x` for `d_x`, `x_gpu` or `dx`; null if the name has no such mark. */
static const char *stem_of(const char *name) {
    static const char *const suffixes[] = {"_device", "Device", "_dev", "Dev", "_gpu", "_GPU", "GPU", "Gpu", "_d"};
    static const char *const prefixes[] = {"device_", "device", "dev_", "dev", "gpu_", "gpu", "d_", "d"};
    size_t length = strlen(name);
    for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++)
        if (text_ends_with(name, suffixes[i]) && length > strlen(suffixes[i]))
            return text_intern_bytes(name, length - strlen(suffixes[i]));
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++)
        if (text_starts_with(name, prefixes[i]) && length > strlen(prefixes[i]))
            return name + strlen(prefixes[i]);
    return NULL;
}

bool host_twin_is_device_name(const char *name) {
    return name && stem_of(name);
}

struct host_twin host_twin_at(const struct location *at, size_t size) {
    if (was_uploaded(at->address, size))
        return (struct host_twin){0};
    return (struct host_twin){.at = *at, .is_filled = host_bytes_are_filled(at->address, size)};
}

static bool try_expression(struct call_context *context, struct written written, size_t size, struct host_twin *out) {
    struct expression value;
    if (!expression_evaluate(context_frames(context), written, &value))
        return false;
    if (!value.pointee && value.type && type_container_element(value.type))
        return try_expression(context, (struct written){text_intern_printf("%s.data()", written.text), written.depth},
                              size, out);
    if (!value.pointee || !value.has_value)
        return false;
    struct location at = location_of(value.value);
    location_find_variable(&at, context_frames(context));
    if (!space_is_host_writable(at.space) || !at.size || location_room(&at) < size || was_uploaded(at.address, size))
        return false;
    *out = (struct host_twin){at, written.text, true, host_bytes_are_filled(at.address, size)};
    return true;
}

/* If the device's name has no mark, the host's needs one of several letters, as `x_h` has. */
static bool find_namesake(struct call_context *context, const char *stem, bool needs_mark, size_t size,
                          struct host_twin *out) {
    static const struct {
        const char *before, *after;
    } marks[] = {{"h_", ""},   {"", "_h"}, {"host_", ""}, {"", "_host"}, {"h", ""},   {"host", ""},
                 {"", "Host"}, {"", "H"},  {"cpu_", ""},  {"", "_cpu"},  {"", "CPU"}, {"", ""}};
    size_t nearest = stack_user_depth(context_stack(context));
    for (size_t depth = nearest; depth < nearest + MOST_DEPTHS; depth++)
        for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
            const char *name = text_intern_printf("%s%s%s", marks[i].before, stem, marks[i].after);
            bool is_marked = strlen(name) > strlen(stem) + 1;
            if ((is_marked || !needs_mark) && try_expression(context, (struct written){name, depth}, size, out))
                return true;
        }
    return false;
}

struct candidates {
    size_t size;
    size_t visited, count;
    uintptr_t starts[MOST_CANDIDATES];
};

static bool consider(struct candidates *found, uintptr_t start, size_t size) {
    if (size == found->size && !was_uploaded(start, size))
        found->starts[found->count++] = start;
    return found->count == MOST_CANDIDATES || ++found->visited == MOST_HEAP_BLOCKS;
}

static bool consider_heap_block(const struct heap_block *block, void *found) {
    return consider(found, block->start, module_is_users(module_at(block->caller)) ? block->size : 0);
}

/* The one block of that size that holds data, and has not been uploaded. */
static struct host_twin find_by_size(struct call_context *context, size_t size) {
    struct candidates found = {.size = size};
    bool is_done = world.heap_each(consider_heap_block, &found);
    for (const struct allocation *block = registry_oldest(); block && !is_done; block = block->next)
        is_done = consider(&found, block->start, block->kind == MEMORY_PINNED ? block->size : 0);
    uintptr_t start = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (!host_bytes_are_filled(found.starts[i], size))
            continue;
        if (start)
            return (struct host_twin){.is_filled = true};
        start = found.starts[i];
    }
    if (!start)
        return (struct host_twin){0};
    return (struct host_twin){location_of(start), name_of_address(context_frames(context), start), false, true};
}

struct host_twin host_twin_find_namesake(struct call_context *context, const char *device_name, size_t size) {
    struct host_twin twin;
    if (!device_name)
        return (struct host_twin){0};
    const char *stem = stem_of(device_name);
    if (!stem)
        return find_namesake(context, device_name, true, size, &twin) ? twin : (struct host_twin){0};
    const char *lower_case = text_intern_printf("%c%s", tolower((unsigned char)stem[0]), stem + 1);
    bool is_found =
        find_namesake(context, stem, false, size, &twin) || find_namesake(context, lower_case, false, size, &twin);
    return is_found ? twin : (struct host_twin){0};
}

struct host_twin host_twin_find(struct call_context *context, const char *device_name, size_t size) {
    struct host_twin twin = host_twin_find_namesake(context, device_name, size);
    return twin.is_namesake ? twin : find_by_size(context, size);
}
