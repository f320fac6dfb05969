#include "preload/front/shim.h"

#include "preload/catch/calls.h"
#include "preload/catch/words.h"
#include "preload/front/front.h"
#include "preload/front/modules.h"
#include "preload/front/next.h"
#include "preload/front/runtimes.h"
#include "src/base/dynamic.h"
#include "src/base/frequency.h"
#include "src/base/own_stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CUDA_ERROR_SYMBOL_NOT_FOUND = 302, CALLER_BUCKETS = 1024, PAGE_BITS = 12 };

struct wrapper {
    const char *name;
    _Atomic(void *) next; /* the runtime's function, when that is in the global scope */
    unsigned short row;
    unsigned char release;
    atomic_bool next_is_cuda_12;
};

/* Any other runtime's function is remembered for the page that the call came from. */
struct remembered {
    struct wrapper *wrapper;
    const void *caller;
    struct runtime_function real;
    struct remembered *next;
};

static _Atomic(struct remembered *) callers[CALLER_BUCKETS];

static uintptr_t page_of(const void *address) {
    return (uintptr_t)address >> PAGE_BITS;
}

static _Atomic(struct remembered *) *bucket_of(const struct wrapper *wrapper, const void *caller) {
    return &callers[(page_of(caller) ^ (uintptr_t)wrapper->row * 31) % CALLER_BUCKETS];
}

static void remember(const struct remembered *found) {
    _Atomic(struct remembered *) *bucket = bucket_of(found->wrapper, found->caller);
    struct remembered *entry = malloc(sizeof *entry);
    if (!entry)
        return;
    *entry = *found;
    while (!atomic_compare_exchange_weak(bucket, &entry->next, entry)) {
    }
}

static void look_up(void *context) {
    struct remembered *call = context;
    int saved_errno = errno;
    call->real = runtimes_find(call->wrapper->name, call->wrapper->release, call->caller);
    if (call->real.is_global) {
        call->wrapper->next_is_cuda_12 = call->real.is_cuda_12;
        call->wrapper->next = call->real.address;
    } else if (call->real.address) {
        remember(call);
    }
    errno = saved_errno;
}

static struct runtime_function resolve(struct wrapper *wrapper, const void *caller) {
    void *next = wrapper->next;
    if (next)
        return (struct runtime_function){next, true, wrapper->next_is_cuda_12};
    for (const struct remembered *entry = *bucket_of(wrapper, caller); entry; entry = entry->next)
        if (entry->wrapper == wrapper && page_of(entry->caller) == page_of(caller))
            return entry->real;
    struct remembered call = {.wrapper = wrapper, .caller = caller};
    own_stack_borrow(look_up, &call);
    return call.real;
}

COMMON __attribute__((noinline)) static uintptr_t shim_call(struct wrapper *wrapper, const struct call_words *words) {
    struct runtime_function real = resolve(wrapper, words->caller);
    if (!real.address)
        return CUDA_ERROR_SYMBOL_NOT_FOUND;
    const struct core *core = front_core();
    return core ? core->call(wrapper->row, real.is_cuda_12, real.address, words) : words_forward(real.address, words);
}

#define WRAPPER(function, symbol, row_id, wanted)                                                                      \
    uintptr_t function(WORDS_PARAMETERS) {                                                                             \
        static struct wrapper wrapper = {.name = #symbol, .row = (row_id), .release = (wanted)};                       \
        return shim_call(&wrapper, WORDS_RECEIVED);                                                                    \
    }
#define WRAP_PLAIN(function) WRAP(function, CALL_##function)
#define WRAP_PTDS(function) WRAP_PLAIN(function) WRAP(function##_ptds, CALL_##function + CALL_PER_THREAD)
#define WRAP_PTSZ(function) WRAP_PLAIN(function) WRAP(function##_ptsz, CALL_##function + CALL_PER_THREAD)
#define RUNTIME(function, suffix, ...) WRAP_##suffix(function)
#define DRIVER(...)

#define WRAP(symbol, row)                                                                                              \
    FRONT_EXPORT WRAPPER(symbol, symbol, row, RELEASE_ANY) static WRAPPER(                                             \
        in_12_##symbol, symbol, row, RELEASE_12) static WRAPPER(in_13_##symbol, symbol, row, RELEASE_13)
#include "preload/catch/calls.def"
#undef WRAP

static const struct twins {
    const char *name;
    uintptr_t (*in_12)(WORDS_PARAMETERS);
    uintptr_t (*in_13)(WORDS_PARAMETERS);
} all_twins[] = {
#define WRAP(symbol, row) {#symbol, in_12_##symbol, in_13_##symbol},
#include "preload/catch/calls.def"
};

static const struct twins *twins_named(const char *name) {
    for (size_t i = 0; i < sizeof all_twins / sizeof *all_twins; i++)
        if (strcmp(all_twins[i].name, name) == 0)
            return &all_twins[i];
    return NULL;
}

/* The program, or a library that is preloaded first, may have a definition that comes before the shim's. */
static bool is_in_effect(const char *name) {
    return modules_name_at((uintptr_t)next_lookup(RTLD_DEFAULT, name)) == modules_name_at((uintptr_t)shim_call);
}

static bool bind_to_twin(const struct binding *binding, void *module) {
    unsigned release = runtimes_release_named(binding->version);
    const struct twins *twins = release == RELEASE_12 || release == RELEASE_13 ? twins_named(binding->name) : NULL;
    if (twins && is_in_effect(binding->name))
        dynamic_rebind(module, binding->slot, release == RELEASE_12 ? (void *)twins->in_12 : (void *)twins->in_13);
    return false;
}

void shim_bind_by_release(const struct dl_phdr_info *module) {
    dynamic_each_binding(module, bind_to_twin, (void *)module);
}
