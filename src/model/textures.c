#include "src/model/textures.h"

#include "src/base/hash.h"
#include "src/model/update_write.h"

#include <stdlib.h>

struct formatted {
    uint64_t handle;
    struct array_format format;
    UT_hash_handle hh;
};

static struct formatted *arrays, *textures;

static struct formatted *find(struct formatted *table, uint64_t handle) {
    struct formatted *found = NULL;
    HASH_FIND(hh, table, &handle, sizeof handle, found);
    return found;
}

static void forget(struct formatted **table, uint64_t handle) {
    struct formatted *found = find(*table, handle);
    if (found)
        HASH_DEL(*table, found);
    free(found);
}

/* `format` is null if it is not known. */
static void replace(struct formatted **table, uint64_t handle, const struct array_format *format) {
    forget(table, handle);
    if (!format)
        return;
    struct formatted *added = alloc_copy(&(struct formatted){.handle = handle, .format = *format}, sizeof *added);
    HASH_ADD(hh, *table, handle, sizeof handle, added);
}

static void add_array(struct call_facts *facts) {
    const struct event *event = facts->event;
    struct array_format format = {event->channels, event->call, caller_stack(&facts->caller)};
    replace(&arrays, *(const uint64_t *)event->slot, event->channels ? &format : NULL);
}

static void add_texture(const struct event *event) {
    const struct formatted *array = find(arrays, event->handle[0]);
    replace(&textures, *(const uint64_t *)event->slot, array ? &array->format : NULL);
}

void textures_end(struct call_facts *facts) {
    const struct event *event = facts->event;
    switch (event->action) {
    case ACTION_CREATE_ARRAY: add_array(facts); break;
    case ACTION_DESTROY_ARRAY: forget(&arrays, event->handle[0]); break;
    case ACTION_CREATE_TEXTURE: add_texture(event); break;
    case ACTION_DESTROY_TEXTURE: forget(&textures, event->handle[0]); break;
    default: break;
    }
}

void textures_forget_all(void) {
    HASH_RELEASE(arrays, free);
    HASH_RELEASE(textures, free);
}

bool textures_exist(void) {
    return textures != NULL;
}

const struct array_format *textures_format_of(uint64_t texture) {
    const struct formatted *found = find(textures, texture);
    return found ? &found->format : NULL;
}
