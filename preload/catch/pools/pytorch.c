/* PyTorch has no C interface for this, so the C++ one is spoken by the Itanium ABI. Nothing is assumed of a release:
 * the method is found by its mangled name, and an entry's layout is borne out by an allocation that was watched. */
#include "preload/catch/pools/pytorch.h"

#include "preload/catch/libraries.h"
#include "preload/catch/pools/pools.h"
#include "preload/core_step.h"
#include "src/base/alloc.h"
#include "src/base/dynamic.h"
#include "src/base/frequency.h"
#include "src/base/peek.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#define ALLOCATOR_SYMBOL "_ZN3c104cuda20CUDACachingAllocator9allocatorE"
#define PLUGGABLE "N5torch4cuda22CUDAPluggableAllocator22CUDAPluggableAllocator"
#define ATTACH_SYMBOL(scope)                                                                                           \
    "_Z" PLUGGABLE "27attachAllocatorTraceTrackerESt8functionIFvRKN3c10" scope "10TraceEntryEEE"

enum { VTABLE_HEADER_WORDS = 2, MOST_METHODS = 256 };

enum trace_action { TRACE_ALLOC = 0, TRACE_FREE_REQUESTED = 1, TRACE_SEGMENT_ALLOC = 3, TRACE_SEGMENT_MAP = 5 };

/* The start of c10's TraceEntry. */
struct trace_entry {
    int action;
    uintptr_t address;
    void *context[2];
    void *stream;
    size_t size; /* as asked for */
    uint64_t private_pool[2];
};

/* libstdc++'s std::function. */
struct tracker {
    void *state[2];
    bool (*manage)(void **to, void *const *from, int operation);
    void (*invoke)(void *const *state, const struct trace_entry *entry);
};

struct polymorphic {
    void *const *methods;
};

struct segment {
    uintptr_t start;
    size_t size;
};

enum stage { STAGE_ABSENT, STAGE_LOADED, STAGE_ATTACHED, STAGE_FOLLOWING, STAGE_LEFT_ALONE };

static _Atomic enum stage stage;
static struct dl_phdr_info c10_cuda;
/* What this thread's allocator has just got from CUDA, and is about to tell its trackers of. */
static _Thread_local struct segment expected;

void pytorch_watch(const struct cuda_module *module) {
    if (stage != STAGE_ABSENT)
        return;
    c10_cuda = *module->loaded;
    stage = STAGE_LOADED;
}

static void leave_alone(const char *why) {
    if (atomic_exchange(&stage, STAGE_LEFT_ALONE) != STAGE_LEFT_ALONE && why)
        pools_note_unhooked("PyTorch", why);
}

static bool tells_of(const struct trace_entry *entry, struct segment segment) {
    if (entry->action == TRACE_SEGMENT_ALLOC)
        return entry->address == segment.start && entry->size == segment.size;
    return entry->action == TRACE_SEGMENT_MAP && segment.start - entry->address < entry->size &&
           entry->size % segment.size == 0;
}

/* Pools are numbered from 1. Older releases have a time there, and so cannot tell which blocks are graphs'. */
RARE static void verify(const struct trace_entry *entry) {
    bool is_telling =
        entry->action == TRACE_ALLOC || entry->action == TRACE_SEGMENT_ALLOC || entry->action == TRACE_SEGMENT_MAP;
    if (!expected.size || !is_telling)
        return;
    enum stage attached = STAGE_ATTACHED;
    if (tells_of(entry, expected) && entry->private_pool[0] <= UINT32_MAX && entry->private_pool[1] <= UINT32_MAX)
        atomic_compare_exchange_strong(&stage, &attached, STAGE_FOLLOWING);
    else
        leave_alone("this release's trace entries are not of a form that ptrguard knows");
}

/* A private pool's blocks are used long after they are returned, by graphs and by tensors that borrow their addresses,
 * and in extents that the allocator never hears of. */
COMMON static void hear(void *const *state, const struct trace_entry *entry) {
    (void)state;
    enum stage now = atomic_load_explicit(&stage, memory_order_relaxed);
    if (now == STAGE_ATTACHED)
        verify(entry);
    if (now != STAGE_FOLLOWING || entry->private_pool[0] || entry->private_pool[1])
        return;
    if (entry->action == TRACE_ALLOC)
        pools_note_taken(POOL_PYTORCH, entry->address, entry->size);
    else if (entry->action == TRACE_FREE_REQUESTED)
        pools_note_returned(entry->address);
}

/* There is no state to copy or destroy, and no type to tell of. */
static bool manage(void **to, void *const *from, int operation) {
    (void)from, (void)operation;
    *to = NULL;
    return false;
}

/* The module stays open, as ptrguard's pointers into it must stay good. */
static void *find_symbol(const char *soname, const char *name) {
    const char *path = libraries_find_loaded(soname);
    void *module = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = module ? dlsym(module, name) : NULL;
    if (!symbol)
        (void)dlerror();
    return symbol;
}

/* The caching allocator's methods are hidden, but a sibling class exports its own, in the same order. -1 if none. */
static int find_attach_method(void) {
    static const char *const names[] = {ATTACH_SYMBOL("22CachingDeviceAllocator"),
                                        ATTACH_SYMBOL("4cuda20CUDACachingAllocator")};
    void **table = find_symbol("libtorch_cuda.so", "_ZTV" PLUGGABLE "E");
    void *wanted = NULL;
    for (size_t i = 0; table && !wanted && i < ARRAY_LENGTH(names); i++)
        wanted = find_symbol("libtorch_cuda.so", names[i]);
    void *method = NULL;
    for (int i = 0; wanted && i < MOST_METHODS; i++)
        if (peek((uintptr_t)&table[VTABLE_HEADER_WORDS + i], &method, sizeof method) && method == wanted)
            return i;
    return -1;
}

static void attach(struct polymorphic *allocator) {
    enum stage loaded = STAGE_LOADED;
    if (!atomic_compare_exchange_strong(&stage, &loaded, STAGE_ATTACHED))
        return;
    int index = find_attach_method();
    if (index < 0) {
        leave_alone("this release offers no trace tracker that ptrguard knows");
        return;
    }
    typedef void method(struct polymorphic *, struct tracker *);
    ((method *)allocator->methods[index])(allocator, &(struct tracker){.manage = manage, .invoke = hear});
}

/* Empty if it was built without type information. */
static const char *class_of(const struct polymorphic *object) {
    const char *const *type = object->methods[-1];
    return type ? type[1] : "";
}

static struct polymorphic *current_allocator(void) {
    static struct polymorphic *_Atomic *_Atomic variable;
    if (!variable)
        variable = find_symbol("libc10_cuda.so", ALLOCATOR_SYMBOL);
    if (!variable)
        leave_alone("this release keeps it where ptrguard cannot find it");
    return variable ? *variable : NULL;
}

struct inquiry {
    stack_id stack;
    bool is_allocators;
};

static void find_caller(void *context) {
    struct inquiry *inquiry = context;
    inquiry->is_allocators = dynamic_holds(&c10_cuda, stack_caller_address(inquiry->stack), 1);
}

static void consider_segment(struct polymorphic *allocator, const struct call_facts *facts) {
    const struct event *event = facts->event;
    struct inquiry inquiry = {facts->caller.stack, false};
    core_step_run(find_caller, &inquiry);
    if (!inquiry.is_allocators)
        return;
    expected = (struct segment){event->has_slot ? *(const uintptr_t *)event->slot : event->to.address, event->width};
    attach(allocator);
}

RARE static void consider(const struct call_facts *facts) {
    struct polymorphic *allocator = current_allocator();
    if (!allocator)
        return;
    if (strstr(class_of(allocator), "NativeCachingAllocator"))
        consider_segment(allocator, facts);
    else if (strstr(class_of(allocator), "CudaMallocAsyncAllocator"))
        leave_alone(NULL); /* each tensor is an allocation of CUDA's */
    else
        leave_alone("it has been replaced by another, which can mark its blocks with ptrguard.h");
}

void pytorch_note_allocation(const struct call_facts *facts) {
    enum stage now = atomic_load_explicit(&stage, memory_order_relaxed);
    if (!facts->made || (now != STAGE_LOADED && now != STAGE_ATTACHED))
        return;
    int saved_errno = errno;
    consider(facts);
    errno = saved_errno;
}
