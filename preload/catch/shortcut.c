#include "preload/catch/shortcut.h"

#include "preload/catch/dormancy.h"
#include "preload/core_step.h"
#include "src/base/frequency.h"
#include "src/base/hash.h"

#include <driver_types.h>
#include <stdatomic.h>
#include <string.h>

enum { FRAMEWORK_BUCKETS = 256, BUCKET_WAYS = 4, CHECKED_CALLS = 64, WORD_BYTES = sizeof(uint64_t) };

/* Handles of kernels, return addresses, and keys of transfers and aliases. */
static _Atomic uintptr_t frameworks[FRAMEWORK_BUCKETS][BUCKET_WAYS];
static bool has_frameworks;

/* Where the key is, or would go. A full bucket loses its last. */
static _Atomic uintptr_t *slot_of(uintptr_t key) {
    _Atomic uintptr_t *slot = frameworks[hash_word(key) % FRAMEWORK_BUCKETS];
    for (size_t way = 1; way < BUCKET_WAYS && *slot && *slot != key; way++)
        slot++;
    return slot;
}

static bool is_frameworks(uintptr_t key) {
    return key && *slot_of(key) == key;
}

bool shortcut_covers_any_launch(const struct shortcut *shortcut, uintptr_t stream) {
    return shortcut->step == core_step_serial() && shortcut->kind == SHORTCUT_FRAMEWORK_LAUNCH &&
           shortcut->stream == stream;
}

bool shortcut_knows_caller(uintptr_t address) {
    return is_frameworks(address);
}

COMMON bool shortcut_knows_kernel(uintptr_t handle) {
    return is_frameworks(handle);
}

static bool has_same_bytes(const void *a, const void *b, size_t size) {
    return size == WORD_BYTES ? memcmp(a, b, WORD_BYTES) == 0 : memcmp(a, b, size) == 0;
}

static bool is_same_launch(const struct known_launch *known, const struct launch *launch) {
    bool has_same_shape = memcmp(launch->grid, known->grid, sizeof known->grid) == 0 &&
                          memcmp(launch->block, known->block, sizeof known->block) == 0 &&
                          launch->shared_bytes == known->shared_bytes && !launch->cluster[0];
    if (launch->kernel != known->handle || !has_same_shape || (known->telling_parameters && !launch->arguments))
        return false;
    for (uint64_t rest = known->telling_parameters; rest; rest &= rest - 1) {
        struct parameter_place place = known->kernel->parameters[__builtin_ctzll(rest)].place;
        const void *given = launch->arguments[__builtin_ctzll(rest)];
        if (!given || !has_same_bytes(given, known->arguments + place.offset, place.size))
            return false;
    }
    return true;
}

static bool covers_launch(const struct shortcut *shortcut, const struct raw_call *raw) {
    struct decoded decoded;
    if (raw->row->kind != EVENT_LAUNCH || !raw->row->is_frequent || !decode_call(raw, &decoded))
        return false;
    const struct launch *launch = &decoded.event.launch;
    if (decoded.event.stream != shortcut->stream || launch->records_event)
        return false;
    if (shortcut->kind == SHORTCUT_FRAMEWORK_LAUNCH)
        return is_frameworks(launch->kernel);
    return raw->row == shortcut->row && is_same_launch(&shortcut->launch, launch);
}

/* CUPTI does not say who made a call, so then the transfer itself must be the same. */
static uintptr_t key_of_transfer(const struct raw_call *raw, const struct event *event) {
    if (raw->words)
        return (uintptr_t)raw->words->caller;
    return ~((event->to.address * 31 + event->from.address) * 31 + event->width);
}

static bool may_be_frameworks_transfer(const struct call_row *row) {
    return (row->kind == EVENT_FILL && row->action == ACTION_NONE) || row->id == CALL_cudaMemcpyAsync;
}

/* A framework and its libraries clear and copy device memory between their launches. */
static bool covers_frameworks_transfer(const struct shortcut *shortcut, const struct raw_call *raw) {
    struct decoded decoded;
    if (!may_be_frameworks_transfer(raw->row) || !decode_call(raw, &decoded))
        return false;
    const struct event *event = &decoded.event;
    bool stays_on_device =
        event->to.side == SIDE_DEVICE && (event->kind == EVENT_FILL || event->from.side == SIDE_DEVICE);
    bool adds_no_order = event->is_async && (event->stream == shortcut->stream || dormancy_holds());
    return stays_on_device && adds_no_order && is_frameworks(key_of_transfer(raw, event));
}

/* No stream matters then, so the shim's two are told from their registers, with no decoding. */
static bool covers_dormant_transfer(const struct shortcut *shortcut, const struct raw_call *raw) {
    enum { KIND_ARGUMENT = 3 };
    if (!raw->words)
        return covers_frameworks_transfer(shortcut, raw);
    bool stays_on_device =
        raw->row->id == CALL_cudaMemsetAsync ||
        (raw->row->id == CALL_cudaMemcpyAsync && (int)raw->words->registers[KIND_ARGUMENT] == cudaMemcpyDeviceToDevice);
    return stays_on_device && is_frameworks((uintptr_t)raw->words->caller);
}

static bool covers_frameworks_call(const struct shortcut *shortcut, const struct raw_call *raw) {
    if (!covers_launch(shortcut, raw))
        return covers_frameworks_transfer(shortcut, raw);
    if (raw->words)
        dormancy_note_framework_launch();
    return true;
}

static bool covers_transfer(struct shortcut *shortcut, const struct raw_call *raw) {
    struct known_transfer *known = &shortcut->transfer;
    uintptr_t differences = raw->row != shortcut->row || !raw->words;
    for (size_t i = 0; !differences && i < known->word_count; i++)
        differences = known->words[i] ^ raw->words->registers[i];
    known->has_come_again = !differences;
    return !differences && shortcut->kind == SHORTCUT_SAME_TRANSFER;
}

COMMON bool shortcut_applies(struct shortcut *shortcut, const struct raw_call *raw) {
    shortcut->transfer.has_come_again = false;
    if (dormancy_holds())
        return covers_dormant_transfer(shortcut, raw);
    switch (shortcut->step == core_step_serial() ? shortcut->kind : SHORTCUT_NONE) {
    case SHORTCUT_SEEN_TRANSFER:
    case SHORTCUT_SAME_TRANSFER: return covers_transfer(shortcut, raw);
    case SHORTCUT_SAME_LAUNCH: return covers_launch(shortcut, raw);
    case SHORTCUT_FRAMEWORK_LAUNCH: return covers_frameworks_call(shortcut, raw);
    default: return false;
    }
}

static void forget_frameworks(void) {
    for (size_t i = 0; has_frameworks && i < FRAMEWORK_BUCKETS; i++)
        for (size_t way = 0; way < BUCKET_WAYS; way++)
            atomic_store_explicit(&frameworks[i][way], 0, memory_order_relaxed);
    has_frameworks = false;
}

static void add_key(uintptr_t key) {
    *slot_of(key) = key;
    has_frameworks = true;
}

static void follow_registry(void) {
    static uint64_t version;
    if (version != registry_version())
        forget_frameworks();
    version = registry_version();
}

static void learn_frameworks(uintptr_t key, const struct call_facts *facts) {
    follow_registry();
    uint64_t checked = facts->kernel ? facts->kernel->launches : facts->caller.site->visits;
    if (checked > CHECKED_CALLS && !is_frameworks(key) && !stack_has_users_module(facts->caller.stack))
        add_key(key);
}

static uintptr_t key_of_alias(const struct event *event) {
    return event->slot ? ~(*(const uintptr_t *)event->slot * 0x9E3779B97F4A7C15U + event->handle[0]) : 0;
}

bool shortcut_knows_alias(const struct raw_call *raw) {
    struct decoded decoded;
    return raw->row->action == ACTION_ALIAS && decode_call(raw, &decoded) &&
           is_frameworks(key_of_alias(&decoded.event));
}

void shortcut_note_code(const struct event *event) {
    follow_registry();
    if (event->action == ACTION_UNLOAD_IMAGE)
        forget_frameworks();
    else if (event->action == ACTION_ALIAS && event->is_driver)
        add_key(key_of_alias(event));
}

void shortcut_learn_caller(const struct call_facts *facts) {
    if (facts->caller.site && facts->caller.site->is_from_library)
        learn_frameworks(stack_caller_address(facts->caller.stack), facts);
}

/* Those that may be addresses, or that the footprint depends on. */
static uint64_t telling_parameters(const struct kernel *kernel, uint64_t telling_words) {
    uint64_t chosen = 0;
    for (size_t i = 0; i < kernel->words.count; i++)
        chosen |= (uint64_t)1 << kernel->words.items[i].parameter;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        struct parameter_place place = kernel->parameters[i].place;
        for (size_t word = place.offset / WORD_BYTES; word * WORD_BYTES < place.offset + place.size; word++)
            chosen |= (telling_words >> word & 1) << i;
    }
    return chosen;
}

RARE static bool keep_launch(struct known_launch *known, const struct call_facts *facts) {
    const struct launch *launch = &facts->event->launch;
    const struct kernel *kernel = facts->kernel;
    bool fits = kernel->argument_bytes <= sizeof known->arguments && kernel->parameter_count <= sizeof(uint64_t) * 8;
    if (!fits || launch->cluster[0] || !kernel_pack(kernel, launch, known->arguments))
        return false;
    known->handle = launch->kernel;
    known->kernel = kernel;
    memcpy(known->grid, launch->grid, sizeof known->grid);
    memcpy(known->block, launch->block, sizeof known->block);
    known->shared_bytes = launch->shared_bytes;
    known->telling_parameters = telling_parameters(kernel, facts->telling_words);
    return true;
}

static enum shortcut_kind learn_launch(struct shortcut *shortcut, const struct call_facts *facts) {
    bool follows_its_like = shortcut->kind == SHORTCUT_SEEN_LAUNCH && shortcut->step + 1 == core_step_serial() &&
                            shortcut->stream == facts->event->stream;
    return follows_its_like && keep_launch(&shortcut->launch, facts) ? SHORTCUT_SAME_LAUNCH : SHORTCUT_SEEN_LAUNCH;
}

/* A frequent transfer has all its arguments in registers. */
static enum shortcut_kind learn_transfer(struct known_transfer *known, const struct raw_call *raw) {
    size_t count = 0;
    for (; count < WORDS_IN_REGISTERS && raw->row->roles[count] != END; count++)
        known->words[count] = raw->words->registers[count];
    known->word_count = count;
    return known->has_come_again ? SHORTCUT_SAME_TRANSFER : SHORTCUT_SEEN_TRANSFER;
}

COMMON void shortcut_learn(struct shortcut *shortcut, const struct raw_call *raw, const struct call_facts *facts) {
    if (facts->is_settled && may_be_frameworks_transfer(raw->row) && facts->caller.site->is_from_library)
        learn_frameworks(key_of_transfer(raw, facts->event), facts);
    if (facts->covers_any_launch) {
        learn_frameworks(facts->event->launch.kernel, facts);
        shortcut->kind = SHORTCUT_FRAMEWORK_LAUNCH;
    } else if (facts->is_settled && facts->event->kind == EVENT_LAUNCH) {
        shortcut->kind = learn_launch(shortcut, facts);
    } else if (facts->is_settled && raw->words && raw->row->is_frequent) {
        shortcut->kind = learn_transfer(&shortcut->transfer, raw);
    } else {
        return;
    }
    shortcut->row = raw->row;
    shortcut->stream = facts->event->stream;
    shortcut->step = core_step_serial();
}
