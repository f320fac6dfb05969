#include "preload/catch/callbacks.h"

#include "preload/catch/detours.h"
#include "preload/catch/dormancy.h"
#include "preload/catch/driver.h"
#include "preload/catch/frequent_callbacks.h"
#include "preload/catch/libraries.h"
#include "preload/catch/subscription.h"
#include "preload/catch/watch.h"
#include "preload/core_step.h"
#include "src/base/cupti_places.h"
#include "src/base/dynamic.h"
#include "src/base/frequency.h"
#include "src/model/order.h"

#include <cupti.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Ids are matched to rows by name, so that a CUPTI newer than these headers is covered too. */
enum { MOST_CALLBACK_IDS = 2048 };

static struct {
    __typeof__(cuptiEnableCallback) *enable;
    __typeof__(cuptiGetCallbackName) *name;
    CUpti_SubscriberHandle subscriber;
} cupti;

static const struct call_row *rows[2][MOST_CALLBACK_IDS]; /* the runtime's, then the driver's */
/* The ids of each domain and group, chores apart, as lists that end with 0. */
static uint16_t first_id[2][GROUP_COUNT][2], next_id[2][MOST_CALLBACK_IDS];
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
        frequent_callbacks_keep(GROUP_DRIVER_LAUNCHES);
        if (is_entry)
            dormancy_note_handle(row);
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

static void turn_callbacks(enum callback_group group, bool chores, bool on) {
    for (int is_driver = 0; is_driver < 2; is_driver++)
        for (CUpti_CallbackId id = first_id[is_driver][group][chores]; id; id = next_id[is_driver][id])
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

/* Returns whether CUPTI agrees to report any. */
static bool list_rows(bool is_driver) {
    const char *name = NULL;
    bool can_enable = false;
    memset(first_id[is_driver], 0, sizeof first_id[is_driver]);
    for (CUpti_CallbackId id = 1; id < MOST_CALLBACK_IDS; id++) {
        bool has_name = cupti.name(domain_of(is_driver), id, &name) == CUPTI_SUCCESS && name;
        const struct call_row *row = rows[is_driver][id] = has_name ? row_to_watch(name, is_driver) : NULL;
        if (!row)
            continue;
        uint16_t *first = &first_id[is_driver][frequent_callbacks_group(row)][row->is_chore];
        next_id[is_driver][id] = *first;
        *first = (uint16_t)id;
        if (!can_enable && !row->is_frequent)
            can_enable = cupti.enable(1, cupti.subscriber, domain_of(is_driver), id) == CUPTI_SUCCESS;
    }
    return can_enable;
}

static void note_exit(void) {
    is_exiting = true;
    frequent_callbacks_stop();
}

static enum callbacks_state subscribe_through(const char *path) {
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (!library)
        return CALLBACKS_NO_LIBRARY;
    cupti.enable = dlsym(library, "cuptiEnableCallback");
    cupti.name = dlsym(library, "cuptiGetCallbackName");
    if (!dlsym(library, "cuptiSubscribe") || !cupti.enable || !cupti.name)
        return CALLBACKS_NO_LIBRARY;
    CUptiResult result = subscription_take(library, &cupti.subscriber, on_call);
    if (result != CUPTI_SUCCESS)
        return result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED ? CALLBACKS_TAKEN : CALLBACKS_REFUSED;
    if (!list_rows(false) || !list_rows(true))
        return CALLBACKS_REFUSED;
    frequent_callbacks_start(turn_callbacks);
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

/* Seeing some of a runtime's calls and not the others would mislead, so a detour is of use only beside CUPTI. The call
 * that starts the driver is seen by its callback. */
RARE static uintptr_t pass_unless_started(const struct call_row *row, void *real, const struct call_words *words) {
    frequent_callbacks_begin_passing();
    bool has_started = state == CALLBACKS_ON;
    uintptr_t returned = has_started ? watch_wrapped_call(row, real, words) : words_forward(real, words);
    frequent_callbacks_end_passing();
    return returned;
}

COMMON static uintptr_t on_detour(const struct call_row *row, void *real, const struct call_words *words) {
    return state == CALLBACKS_ON ? watch_wrapped_call(row, real, words) : pass_unless_started(row, real, words);
}

struct laying {
    const struct cuda_module *module;
    bool is_done;
};

static void lay_detours(void *context) {
    struct laying *laying = context;
    laying->is_done = detours_lay(laying->module, on_detour);
}

static void provide_for_static_runtime(const struct cuda_module *module, bool may_lay_detours) {
    struct laying laying = {module, false};
    if (may_lay_detours)
        core_step_run(lay_detours, &laying);
    if (laying.is_done) {
        frequent_callbacks_note_detours();
    } else {
        frequent_callbacks_keep(GROUP_RUNTIME_LAUNCHES);
        frequent_callbacks_keep(GROUP_RUNTIME_OTHERS);
    }
}

void callbacks_provide_for(const struct cuda_module *module, enum owner owner, bool may_lay_detours) {
    if (owner == OWNER_RUNTIME)
        return;
    bool links_driver = dynamic_needs_library(module->loaded, "libcuda");
    dormancy_note_module(owner == OWNER_USER && links_driver);
    if (owner == OWNER_USER && module->has_runtime)
        provide_for_static_runtime(module, may_lay_detours);
    else if (module->has_runtime)
        frequent_callbacks_keep(GROUP_RUNTIME_OTHERS);
    /* NVIDIA's libraries have private ways to a kernel's handle. */
    if (owner != OWNER_USER || links_driver)
        frequent_callbacks_keep(GROUP_DRIVER_LAUNCHES);
}

enum callbacks_state callbacks_state(void) {
    return state;
}
