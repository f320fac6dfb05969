#include "src/base/frequency.h"
#include "src/base/text.h"
#include "src/site/program/stack_private.h"

#include "src/base/hash.h"
#include "src/site/program/landmarks.h"
#include "src/site/program/route.h"
#include "src/site/program/stub.h"
#include "src/site/program/tail_call.h"
#include "src/site/program/unwinder.h"
#include "src/site/python/interpreter.h"

enum { ROUTE_IS_WANTED = 0x80 };

/* What a stack with Python lines adds to a native one, whose addresses and modules it shares. */
struct python_part {
    stack_id native;
    uint32_t is_users_call;
    struct python_line lines[PYTHON_MOST_LINES];
};

struct stack {
    stack_id id;
    unsigned generation;     /* of the modules, when they were last compared with `modules` */
    struct module **modules; /* of each address, so that a later dlclose or dlopen cannot change its meaning */
    uint64_t unwinds;
    bool is_resolved;
    struct place *places;
    struct site *sites;
    size_t place_count;
    size_t user_depth;
    const struct place *python_place;
    struct python_part python;
    UT_hash_handle hh;
    size_t count;
    const uintptr_t *addresses;
};

static struct stack *by_addresses, *by_python_part;
static struct stack **by_id;
static unsigned char *routes; /* by id, apart from the stacks so that a framework's call reads none of them */
static size_t stack_count, python_count;
static uintptr_t departure;

void stack_note_departure(uintptr_t address) {
    departure = address;
}

uintptr_t stack_departure(void) {
    return departure ? departure : (uintptr_t)__builtin_frame_address(0);
}

/* A word at a time: uthash's own function would cost as much as the unwind. */
static unsigned hash_addresses(const uintptr_t *addresses, size_t count) {
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++)
        hash = ((hash << 23 | hash >> 41) ^ addresses[i]) * 0x9E3779B97F4A7C15U;
    return (unsigned)(hash >> 32);
}

static bool has_same_modules(struct stack *stack) {
    if (stack->generation == module_generation())
        return true;
    for (size_t i = 0; i < stack->count; i++)
        if (stack->modules[i] != module_at(stack->addresses[i] - 1))
            return false;
    stack->generation = module_generation();
    return true;
}

static void give_id(struct stack *stack) {
    by_id = alloc_grow(by_id, stack_count, sizeof(struct stack *));
    routes = alloc_grow(routes, stack_count, sizeof *routes);
    routes[stack_count] = ROUTE_UNKNOWN;
    by_id[stack_count++] = stack;
    stack->id = (stack_id)stack_count;
}

static struct stack *create_stack(const uintptr_t *addresses, size_t count) {
    struct stack *stack = alloc_zeroed(1, sizeof *stack + count * sizeof *addresses);
    stack->addresses = memcpy(stack + 1, addresses, count * sizeof *addresses);
    stack->count = count;
    stack->generation = module_generation();
    stack->modules = alloc_zeroed(count, sizeof(struct module *));
    for (size_t i = 0; i < count; i++) {
        stack->modules[i] = module_at(addresses[i] - 1);
        if (stack->modules[i])
            stack->modules[i]->was_on_a_stack = true;
    }
    give_id(stack);
    return stack;
}

bool stack_depot_full(void) {
    return stack_count - python_count >= STACK_MOST_STACKS || python_count >= STACK_MOST_WITH_PYTHON;
}

stack_id stack_intern(const uintptr_t *addresses, size_t count) {
    if (count == 0)
        return 0;
    unsigned hash = hash_addresses(addresses, count);
    size_t bytes = count * sizeof *addresses;
    struct stack *stack = NULL;
    HASH_FIND_BYHASHVALUE(hh, by_addresses, addresses, bytes, hash, stack);
    if (stack && has_same_modules(stack))
        return stack->id;
    if (stack_count - python_count >= STACK_MOST_STACKS)
        return 0;
    if (stack)
        HASH_DELETE(hh, by_addresses, stack);
    stack = create_stack(addresses, count);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, by_addresses, stack->addresses, bytes, hash, stack);
    return stack->id;
}

/* unw_backtrace() remembers each address's frame layout and cannot be made to forget. Where other code has taken an
 * address over, following the old layout could fault, so from then on every frame is worked out afresh. */
__attribute__((noinline)) static int backtrace_by_steps(void **addresses, int most) {
    unw_context_t context;
    unw_cursor_t cursor;
    unw_word_t ip = 0;
    int count = 0;
    if (unw_getcontext(&context) != 0 || unw_init_local(&cursor, &context) != 0)
        return 0;
    while (count < most && unw_step(&cursor) > 0 && unw_get_reg(&cursor, UNW_REG_IP, &ip) == 0)
        addresses[count++] = (void *)ip;
    return count;
}

/* unw_backtrace() frees its per-thread cache after ThreadSanitizer has finished with the thread, which crashes. */
__attribute__((weak, visibility("default"))) void __tsan_init(void);

COMMON __attribute__((noinline)) stack_id stack_capture(void) {
    enum { MOST_OWN_FRAMES = 2, MOST = STACK_MOST_FRAMES + MOST_OWN_FRAMES, UNWINDS_BEFORE_LEARNING = 64 };
    void *found[MOST];
    uintptr_t position = stack_departure();
    stack_id recognised = landmarks_recognise(position);
    if (recognised)
        return recognised;
    unwinder_prepare();
    int found_count =
        module_code_was_replaced() || __tsan_init ? backtrace_by_steps(found, MOST) : unw_backtrace(found, MOST);
    int next = 0;
    while (next < MOST_OWN_FRAMES && next < found_count && found[next] != __builtin_return_address(0))
        next++;
    uintptr_t addresses[STACK_MOST_FRAMES];
    size_t count = 0;
    while (next < found_count && count < STACK_MOST_FRAMES)
        addresses[count++] = (uintptr_t)found[next++];
    stack_id id = stack_intern(addresses, count);
    /* Learning costs as much as a hundred unwinds, so it waits until a stack has proved common. */
    uint64_t unwinds = id ? ++by_id[id - 1]->unwinds : 0;
    if (unwinds >= UNWINDS_BEFORE_LEARNING && (unwinds & (unwinds - 1)) == 0)
        landmarks_learn(position, id, addresses, count);
    return id;
}

stack_id stack_of_return_address(uintptr_t address) {
    module_refresh();
    return address ? stack_intern(&address, 1) : 0;
}

static struct stack *find_stack(stack_id id) {
    return id > 0 && id <= stack_count ? by_id[id - 1] : NULL;
}

/* One byte back from a return address lies in the call itself. */
static const struct point *frame_point(const struct stack *stack, size_t frame) {
    return point_at(stack->modules[frame], stack->addresses[frame] - 1);
}

/* Opens no library's file, so that asking who made a call stays cheap under a large framework. */
static size_t count_runtime_frames(const struct stack *stack) {
    size_t count = 0;
    for (size_t i = 0; i < stack->count && stack->modules[i]; i++) {
        const struct module *module = stack->modules[i];
        if (module_is_runtime(module) || (module->is_users && frame_point(stack, i)->is_static_runtime))
            count = i + 1;
        else if (module->owner != OWNER_LIBC)
            break;
    }
    return count;
}

static stack_id intern_with_python(const struct python_part *part) {
    struct stack *stack = NULL;
    uintptr_t words[sizeof *part / sizeof(uintptr_t)];
    unsigned hash = hash_addresses(memcpy(words, part, sizeof words), ARRAY_LENGTH(words));
    HASH_FIND_BYHASHVALUE(hh, by_python_part, part, sizeof *part, hash, stack);
    if (stack || python_count >= STACK_MOST_WITH_PYTHON)
        return stack ? stack->id : part->native;
    const struct stack *native = find_stack(part->native);
    stack = alloc_zeroed(1, sizeof *stack);
    if (native)
        *stack = (struct stack){.modules = native->modules, .count = native->count, .addresses = native->addresses};
    stack->python = *part;
    give_id(stack);
    python_count++;
    HASH_ADD_BYHASHVALUE(hh, by_python_part, python, sizeof *part, hash, stack);
    return stack->id;
}

stack_id stack_of_python_line(struct python_line line) {
    return line.code ? intern_with_python(&(struct python_part){.lines = {line}}) : 0;
}

static bool has_python(const struct stack *stack) {
    return stack->python.lines[0].code != 0;
}

RARE static enum route find_route(const struct stack *stack) {
    size_t caller = count_runtime_frames(stack);
    return route_of(stack->addresses + caller, stack->modules + caller, stack->count - caller);
}

/* With ROUTE_IS_WANTED, if that has been added. */
static unsigned route_of_stack(stack_id stack) {
    if (routes[stack - 1] == ROUTE_UNKNOWN)
        routes[stack - 1] = (unsigned char)find_route(find_stack(stack));
    return routes[stack - 1];
}

__attribute__((noinline)) static stack_id add_python(stack_id stack, unsigned marked_route, enum stack_use use) {
    enum route route = marked_route & ~(unsigned)ROUTE_IS_WANTED;
    struct python_position position = python_position_now();
    bool is_direct = route == ROUTE_BINDING && position.through == AUTHOR_USER;
    bool is_handed_on = use == STACK_FOR_LAUNCH && route >= ROUTE_LAUNCHER && position.through != AUTHOR_LIBRARY;
    struct python_part part = {.native = stack, .is_users_call = is_direct || is_handed_on};
    bool is_wanted = part.is_users_call || route == ROUTE_EXTENSION || marked_route != route || use == STACK_FOR_RECORD;
    memcpy(part.lines, position.lines, sizeof part.lines);
    return is_wanted && part.lines[0].code && !has_python(find_stack(stack)) ? intern_with_python(&part) : stack;
}

COMMON stack_id stack_with_python(stack_id stack, enum stack_use use) {
    if (!stack || !interpreter_is_readable())
        return stack;
    unsigned route = route_of_stack(stack);
    return route == ROUTE_FRAMEWORK && use != STACK_FOR_RECORD ? stack : add_python(stack, route, use);
}

void stack_want_python(stack_id stack) {
    if (stack && interpreter_is_readable())
        routes[stack - 1] = (unsigned char)(route_of_stack(stack) | ROUTE_IS_WANTED);
}

static void choose_places(struct stack *stack) {
    stack->places = alloc_zeroed(stack->place_count, sizeof *stack->places);
    for (size_t i = stack->place_count; i-- > 0;) {
        stack->places[i] = stack->sites[i].level->place;
        if (i > 0 && stub_is_kernel_function(stack->sites[i - 1].level, stack->sites[i].level))
            stack->places[i].user = false;
        if (stack->places[i].user)
            stack->user_depth = i;
        if (stack->places[i].is_python)
            stack->python_place = &stack->places[i];
    }
}

static void add_sites(struct stack *stack, size_t frame, const struct point *point, bool has_left) {
    for (size_t i = 0; point && i < point->level_count; i++)
        *ARRAY_APPEND(stack->sites, stack->place_count) = (struct site){frame, point, &point->levels[i], has_left};
}

/* A Python line has no machine frame, and so no variables. */
static void add_python_sites(struct stack *stack, size_t frame) {
    for (size_t i = 0; i < PYTHON_MOST_LINES && stack->python.lines[i].code; i++) {
        struct level level = {.place = python_place_of(stack->python.lines[i])};
        struct point point = {.levels = alloc_copy(&level, sizeof level), .level_count = 1};
        add_sites(stack, frame, alloc_copy(&point, sizeof point), true);
    }
}

static void add_sites_around_python(struct stack *stack, size_t caller) {
    size_t end = stack->count ? caller + route_length(stack->addresses + caller, stack->count - caller) : 0;
    for (size_t frame = caller; frame < end; frame++)
        if (!route_is_interpreter(stack->modules[frame]))
            add_sites(stack, frame, frame_point(stack, frame), false);
    add_python_sites(stack, end ? end - 1 : 0);
    for (size_t frame = end; frame < stack->count; frame++)
        if (module_is_users(stack->modules[frame]))
            add_sites(stack, frame, frame_point(stack, frame), false);
}

static const struct stack *resolved(stack_id id) {
    static struct place nowhere;
    static const uintptr_t no_address;
    static const struct stack empty = {.places = &nowhere, .addresses = &no_address};
    struct stack *stack = find_stack(id);
    if (!stack || stack->is_resolved)
        return stack ? stack : &empty;
    size_t caller = count_runtime_frames(stack);
    if (caller > 0 && caller < stack->count)
        add_sites(stack, caller - 1, tail_call_behind(stack->modules[caller], stack->addresses[caller]), true);
    if (has_python(stack))
        add_sites_around_python(stack, caller);
    for (size_t frame = caller; frame < stack->count && !has_python(stack); frame++)
        add_sites(stack, frame, frame_point(stack, frame), false);
    choose_places(stack);
    stack->is_resolved = true;
    return stack;
}

const struct place *stack_places(stack_id stack, size_t *count) {
    *count = resolved(stack)->place_count;
    return resolved(stack)->places;
}

const struct site *stack_site(stack_id stack, size_t depth) {
    return depth < resolved(stack)->place_count ? &resolved(stack)->sites[depth] : NULL;
}

size_t stack_user_depth(stack_id stack) {
    return resolved(stack)->user_depth;
}

/* `places` always has a first element, which is empty if the stack is. */
const struct place *stack_user_place(stack_id stack) {
    const struct stack *found = resolved(stack);
    const struct place *place = &found->places[found->user_depth];
    return !place->line && found->python_place ? found->python_place : place;
}

uintptr_t stack_caller_address(stack_id stack) {
    const struct stack *found = find_stack(stack);
    size_t caller = found ? count_runtime_frames(found) : 0;
    return found && caller < found->count ? found->addresses[caller] : 0;
}

bool stack_called_by_library(stack_id stack) {
    const struct stack *found = find_stack(stack);
    size_t caller = found ? count_runtime_frames(found) : 0;
    if (found && has_python(found) && (found->python.is_users_call || !found->count))
        return !found->python.is_users_call;
    return found && caller < found->count && !module_is_users(found->modules[caller]);
}

bool stack_is_pythons_call(stack_id stack) {
    const struct stack *found = find_stack(stack);
    return found && found->python.is_users_call;
}

bool stack_called_by_static_runtime(stack_id stack) {
    const struct stack *found = find_stack(stack);
    size_t count = found ? count_runtime_frames(found) : 0;
    return count > 0 && !module_is_runtime(found->modules[count - 1]);
}

bool stack_called_by_runtime(stack_id stack) {
    const struct stack *found = find_stack(stack);
    size_t count = found ? count_runtime_frames(found) : 0;
    bool is_shared = count > 0 && text_starts_with(text_base_name(found->modules[count - 1]->path), "libcudart");
    return is_shared || stack_called_by_static_runtime(stack);
}

bool stack_called_by_nvidia(stack_id stack) {
    const struct stack *found = find_stack(stack);
    size_t caller = found ? count_runtime_frames(found) : 0;
    return found && caller < found->count && found->modules[caller] && found->modules[caller]->owner == OWNER_NVIDIA;
}

bool stack_has_users_module(stack_id stack) {
    const struct stack *found = find_stack(stack);
    for (size_t i = 0; found && i < found->count; i++)
        if (module_is_users(found->modules[i]))
            return true;
    return found && found->python.is_users_call;
}

bool stack_has_debug_info(stack_id stack) {
    const struct stack *found = find_stack(stack);
    for (size_t i = 0; found && i < found->count; i++)
        if (found->modules[i] && module_is_users(found->modules[i]) && module_has_debug_info(found->modules[i]))
            return true;
    return false;
}

static bool is_same_function(const struct site *a, const struct site *b) {
    if (a->point->module != b->point->module)
        return false;
    if (a->level->scope_count && b->level->scope_count)
        return a->level->scopes->addr == b->level->scopes->addr;
    return a->level->place.function == b->level->place.function;
}

static bool is_partial(const struct stack *stack) {
    return stack->count == STACK_MOST_FRAMES || stack->count == 1;
}

static bool has_same_callers(const struct stack *a, size_t a_frame, const struct stack *b, size_t b_frame) {
    size_t a_count = a->count - a_frame - 1;
    size_t b_count = b->count - b_frame - 1;
    if (a_count != b_count && !is_partial(a_count < b_count ? a : b))
        return false;
    size_t shared = a_count < b_count ? a_count : b_count;
    return memcmp(a->addresses + a_frame + 1, b->addresses + b_frame + 1, shared * sizeof *a->addresses) == 0;
}

bool stack_still_inside(stack_id earlier, size_t depth, stack_id now) {
    const struct site *wanted = stack_site(earlier, depth);
    const struct site *site = NULL;
    /* Python's variables are not on the stack, and outlive the call that set them. */
    if (wanted && wanted->level->place.is_python)
        return true;
    for (size_t i = 0; wanted && (site = stack_site(now, i)); i++)
        if (is_same_function(wanted, site) &&
            has_same_callers(resolved(earlier), wanted->frame, resolved(now), site->frame))
            return true;
    return false;
}
