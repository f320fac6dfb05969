#include "preload/catch/callbacks.h"

#include "preload/catch/driver.h"
#include "preload/catch/launch_callbacks.h"
#include "preload/catch/libraries.h"
#include "preload/catch/watch.h"
#include "src/base/cupti_places.h"
#include "src/base/frequency.h"
#include "src/model/order.h"

#include <cupti.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Ids are matched to rows by name, so that a CUPTI newer than these headers is covered too. */
enum { MOST_CALLBACK_IDS = 2048 };

static struct {
    __typeof__(cuptiSubscribe) *subscribe;
    __typeof__(cuptiEnableCallback) *enable;
    __typeof__(cuptiGetCallbackName) *name;
    CUpti_SubscriberHandle subscriber;
} cupti;

static const struct call_row *rows[2][MOST_CALLBACK_IDS]; /* the runtime's, then the driver's */
static _Atomic enum callbacks_state state;

static atomic_bool is_exiting;

/* Any static or shared runtime releases its contexts as the process exits, which is not the program's doing. */
static bool has_reset_context(const struct raw_call *raw) {
    struct decoded decoded;
    return !is_exiting && decode_call(raw, &decoded) && driver_context_has_gone(decoded.event.device);
}

/* For the calls that are events only by how they turn out. */
static void report_afterwards(const struct raw_call *raw, int result) {
    bool is_event = raw->row->action == ACTION_START ? result != 0 : result == 0 && has_reset_context(raw);
    if (is_event)
        watch_finished_call(raw, result);
}

/* With one, the program can launch through the driver. */
static bool gives_kernel_handle(const struct call_row *row) {
    return row->action == ACTION_GIVE_KERNEL || (row->action == ACTION_ALIAS && !row->is_driver);
}

COMMON static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    const CUpti_CallbackData *call = data;
    (void)unused;
    const struct call_row *row = rows[domain == CUPTI_CB_DOMAIN_DRIVER_API][id];
    struct raw_call raw = {.row = row, .parameters = call->functionParams};
    bool is_entry = call->callbackSite == CUPTI_API_ENTER;
    int result = !is_entry && call->functionReturnValue ? *(const int *)call->functionReturnValue : 0;
    if (row->kind == EVENT_LAUNCH && row->action != ACTION_ADD_NODE)
        raw.kernel_name = call->symbolName;
    if (gives_kernel_handle(row)) {
        launch_callbacks_keep_driver();
    } else if (row->action == ACTION_START || row->action == ACTION_RELEASE_CONTEXT) {
        if (!is_entry)
            report_afterwards(&raw, result);
    } else if (is_entry) {
        watch_callback_enter(&raw);
    } else {
        watch_callback_exit(&raw, result);
    }
}

static CUpti_CallbackDomain domain_of(bool is_driver) {
    return is_driver ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API;
}

/* A launch, the question after it of how it went, or the driver's half of an event's record or wait. */
static bool is_launch_callback(const struct call_row *row) {
    bool is_launch = row->kind == EVENT_LAUNCH && row->action == ACTION_NONE;
    bool joins_streams = row->is_driver && (row->action == ACTION_RECORD_EVENT || row->action == ACTION_WAIT_EVENT);
    return is_launch || joins_streams || row->action == ACTION_TAKE_ERROR || row->action == ACTION_PEEK_ERROR;
}

static void turn_launch_callbacks(bool is_driver, bool on) {
    for (CUpti_CallbackId id = 1; id < MOST_CALLBACK_IDS; id++)
        if (rows[is_driver][id] && is_launch_callback(rows[is_driver][id]))
            cupti.enable(on, cupti.subscriber, domain_of(is_driver), id);
}

static const struct call_row *row_to_watch(const char *name, bool is_driver) {
    const struct call_row *row = call_row_named(name);
    if (!row || row->is_driver != is_driver)
        return NULL;
    /* The runtime's registrations are over before the driver starts; its own loading calls tell the same. */
    bool is_registration = row->kind == EVENT_CODE && !is_driver && !gives_kernel_handle(row);
    return is_registration ? NULL : row;
}

static size_t enable_rows(bool is_driver) {
    const char *name = NULL;
    size_t enabled = 0;
    for (CUpti_CallbackId id = 1; id < MOST_CALLBACK_IDS; id++) {
        bool has_name = cupti.name(domain_of(is_driver), id, &name) == CUPTI_SUCCESS && name;
        const struct call_row *row = rows[is_driver][id] = has_name ? row_to_watch(name, is_driver) : NULL;
        if (row && !is_launch_callback(row))
            enabled += cupti.enable(1, cupti.subscriber, domain_of(is_driver), id) == CUPTI_SUCCESS;
    }
    return enabled;
}

static void note_exit(void) {
    is_exiting = true;
    launch_callbacks_stop();
}

static enum callbacks_state subscribe_through(const char *path) {
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (!library)
        return CALLBACKS_NO_LIBRARY;
    cupti.subscribe = dlsym(library, "cuptiSubscribe");
    cupti.enable = dlsym(library, "cuptiEnableCallback");
    cupti.name = dlsym(library, "cuptiGetCallbackName");
    if (!cupti.subscribe || !cupti.enable || !cupti.name)
        return CALLBACKS_NO_LIBRARY;
    CUptiResult result = cupti.subscribe(&cupti.subscriber, on_call, NULL);
    if (result != CUPTI_SUCCESS)
        return result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED ? CALLBACKS_TAKEN : CALLBACKS_REFUSED;
    if (!enable_rows(false) || !enable_rows(true))
        return CALLBACKS_REFUSED;
    launch_callbacks_start(turn_launch_callbacks);
    (void)atexit(note_exit); /* runs ahead of CUPTI's destructors and the runtime's */
    return CALLBACKS_ON;
}

static bool settles(const char *path, void *unused) {
    (void)unused;
    enum callbacks_state result = subscribe_through(path);
    if (result != CALLBACKS_NO_LIBRARY || state == CALLBACKS_NOT_TRIED)
        state = result;
    return result == CALLBACKS_ON || result == CALLBACKS_TAKEN;
}

/* Two copies of CUPTI in one process fight over the driver, so one that is already loaded comes first. */
void callbacks_start(void) {
    if (state != CALLBACKS_NOT_TRIED)
        return;
    if (!settles(libraries_find_loaded("libcupti.so"), NULL))
        cupti_places_each(PTRGUARD_CUPTI_DIR, settles, NULL);
    order_set_sees_every_call(state == CALLBACKS_ON);
    if (state == CALLBACKS_ON)
        watch_expect_callbacks();
}

enum callbacks_state callbacks_state(void) {
    return state;
}
