#include "preload/standin/runtime/call.h"

#include "preload/standin/runtime/state.h"
#include "src/device/devices.h"

#include <stdatomic.h>

/* Among the arguments in registers; -1 if there is none. Right only if no struct is passed by value before it. */
static int position_of(const struct call_row *row, enum role role) {
    for (int i = 0; i < WORDS_IN_REGISTERS && row->roles[i] != END; i++)
        if (row->roles[i] == role)
            return i;
    return -1;
}

static void *model_of(const struct call_row *row) {
    bool is_older_form = row != &call_rows[row->id] && row != &call_rows[CALL_PER_THREAD + row->id];
    if (is_older_form)
        return standin_function_in_cuda_12(row->name);
    static _Atomic(void *) models[CALL_COUNT];
    static atomic_bool is_known[CALL_COUNT];
    if (!is_known[row->id]) {
        models[row->id] = standin_function(row->name);
        is_known[row->id] = true;
    }
    return models[row->id];
}

/* Twins share a model, to which stream 0 is the legacy one. */
static uintptr_t forward(void *model, const struct raw_call *raw) {
    struct call_words words = *raw->words;
    int stream = raw->row->is_per_thread ? position_of(raw->row, STREAM) : -1;
    if (stream >= 0 && !words.registers[stream])
        words.registers[stream] = STREAM_PER_THREAD;
    return words_forward(model, &words);
}

static bool changes_graph(enum action action) {
    return action == ACTION_ADD_NODE || action == ACTION_EDIT_NODE;
}

/* A call that adds a node has its dependencies third. Their count is fourth, or just before a cudaGraphNodeParams. */
static int perform_node(const struct raw_call *raw, const struct event *event) {
    enum { DEPENDENCIES = 2, DEPENDENCY_COUNT = 3 };
    const uintptr_t *arguments = raw->words->registers;
    int parameters = position_of(raw->row, raw->row->is_driver ? DRIVER_NODE : ANY_NODE);
    struct standin_node node = {.parameters = parameters < 0 ? NULL : (void *)arguments[parameters]};
    if (event->action == ACTION_ADD_NODE) {
        node.after = (const uintptr_t *)arguments[DEPENDENCIES];
        node.after_count = arguments[parameters > DEPENDENCY_COUNT ? parameters - 1 : DEPENDENCY_COUNT];
    }
    return standin_perform_node(event, &node);
}

static bool is_done_from_event(const struct call_row *row) {
    if (row->action != ACTION_NONE)
        return changes_graph(row->action);
    switch (row->kind) {
    case EVENT_ALLOCATE:
    case EVENT_FREE:
    case EVENT_COPY:
    case EVENT_FILL:
    case EVENT_LAUNCH: return true;
    default: return false;
    }
}

/* The event does not say which devices a copy between peers names, since the addresses decide. */
static bool names_absent_peer(const struct raw_call *raw) {
    enum { TO_DEVICE_NUMBER = 1, FROM_DEVICE_NUMBER = 3 };
    const uintptr_t *arguments = raw->words->registers;
    const struct cudaMemcpy3DPeerParms *copy = (const void *)arguments[0];
    switch (raw->row->id) {
    case CALL_cudaMemcpyPeer:
    case CALL_cudaMemcpyPeerAsync:
        return !device_exists((int)arguments[TO_DEVICE_NUMBER]) || !device_exists((int)arguments[FROM_DEVICE_NUMBER]);
    case CALL_cudaMemcpy3DPeer:
    case CALL_cudaMemcpy3DPeerAsync: return !device_exists(copy->dstDevice) || !device_exists(copy->srcDevice);
    default: return false;
    }
}

static int perform_one(const struct raw_call *raw, const struct event *event) {
    if (event->width && names_absent_peer(raw))
        return dry_result(cudaErrorInvalidDevice);
    bool lacks_size_slot = !event->size_slot && position_of(raw->row, SIZE_SLOT) >= 0;
    bool lacks_pool = event->kind == EVENT_ALLOCATE && !event->handle[0] && position_of(raw->row, HANDLE) >= 0;
    return lacks_size_slot || lacks_pool ? dry_result(cudaErrorInvalidValue) : standin_perform(event);
}

/* A batch may not go to stream 0. */
static int perform_batch(const struct decoded *decoded) {
    int result = dry_valid_if(decoded->event.stream != 0);
    for (size_t i = 0; i < decoded->batch.count && result == cudaSuccess; i++) {
        struct event item;
        decode_batch_item(decoded, i, &item);
        result = standin_perform(&item);
    }
    return result;
}

static int perform(const struct raw_call *raw, const struct decoded *decoded) {
    struct decoded fresh;
    if (!decoded && !decode_call(raw, &fresh))
        return dry_result(cudaErrorInvalidValue);
    decoded = decoded ? decoded : &fresh;
    const struct event *event = &decoded->event;
    if (changes_graph(event->action))
        return perform_node(raw, event);
    return decoded->batch.count ? perform_batch(decoded) : perform_one(raw, event);
}

bool standin_call_through(void *model, const struct raw_call *raw, const struct decoded *decoded, uintptr_t *returned) {
    if (!model && !is_done_from_event(raw->row))
        return false;
    *returned = model ? forward(model, raw) : (uintptr_t)perform(raw, decoded);
    return true;
}

bool standin_call(const struct raw_call *raw, const struct decoded *decoded, uintptr_t *returned) {
    return standin_call_through(model_of(raw->row), raw, decoded, returned);
}
