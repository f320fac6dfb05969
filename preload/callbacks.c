#include "preload/callbacks.h"

#include "preload/libraries.h"
#include "preload/watch.h"
#include "src/base/alloc.h"

#include <cupti.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Ids are matched to rows by name, so that a CUPTI newer than these headers is covered too. */
enum { MOST_CALLBACK_IDS = 2048 };

struct cupti {
    __typeof__(cuptiSubscribe) *subscribe;
    __typeof__(cuptiEnableCallback) *enable;
    __typeof__(cuptiGetCallbackName) *name;
};

static const struct call_row *rows[2][MOST_CALLBACK_IDS]; /* the runtime's, then the driver's */
static _Atomic enum callbacks_state state;

static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    const CUpti_CallbackData *call = data;
    (void)unused;
    struct raw_call raw = {.row = rows[domain == CUPTI_CB_DOMAIN_DRIVER_API][id], .parameters = call->functionParams};
    if (raw.row->kind == EVENT_LAUNCH && raw.row->action != ACTION_ADD_NODE)
        raw.kernel_name = call->symbolName;
    if (call->callbackSite == CUPTI_API_ENTER)
        watch_callback_enter(&raw);
    else
        watch_callback_exit(&raw, call->functionReturnValue ? *(const int *)call->functionReturnValue : 0);
}

static size_t enable_rows(const struct cupti *cupti, CUpti_SubscriberHandle subscriber, bool is_driver) {
    CUpti_CallbackDomain domain = is_driver ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API;
    const char *name = NULL;
    size_t enabled = 0;
    for (CUpti_CallbackId id = 1; id < MOST_CALLBACK_IDS; id++) {
        const struct call_row *row =
            cupti->name(domain, id, &name) == CUPTI_SUCCESS && name ? call_row_named(name) : NULL;
        /* The runtime's registrations are over before the driver starts; its own loading calls tell the same. */
        if (!row || row->is_driver != is_driver || (row->kind == EVENT_CODE && !is_driver))
            continue;
        rows[is_driver][id] = row;
        enabled += cupti->enable(1, subscriber, domain, id) == CUPTI_SUCCESS;
    }
    return enabled;
}

static enum callbacks_state subscribe_through(const char *path) {
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (!library)
        return CALLBACKS_NO_LIBRARY;
    struct cupti cupti = {dlsym(library, "cuptiSubscribe"), dlsym(library, "cuptiEnableCallback"),
                          dlsym(library, "cuptiGetCallbackName")};
    CUpti_SubscriberHandle subscriber = NULL;
    if (!cupti.subscribe || !cupti.enable || !cupti.name)
        return CALLBACKS_NO_LIBRARY;
    CUptiResult result = cupti.subscribe(&subscriber, on_call, NULL);
    if (result != CUPTI_SUCCESS)
        return result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED ? CALLBACKS_TAKEN : CALLBACKS_REFUSED;
    return enable_rows(&cupti, subscriber, false) && enable_rows(&cupti, subscriber, true) ? CALLBACKS_ON
                                                                                           : CALLBACKS_REFUSED;
}

static bool is_settled(enum callbacks_state result) {
    if (result != CALLBACKS_NO_LIBRARY || state == CALLBACKS_NOT_TRIED)
        state = result;
    return result == CALLBACKS_ON || result == CALLBACKS_TAKEN;
}

static bool try_folder(const char *root, const char *folder) {
    static const char *const names[] = {"libcupti.so.13", "libcupti.so.12"};
    char path[PATH_MAX];
    for (size_t i = 0; root && i < ARRAY_LENGTH(names); i++)
        if (snprintf(path, sizeof path, "%s%s%s", root, folder, names[i]) < (int)sizeof path &&
            is_settled(subscribe_through(path)))
            return true;
    return false;
}

static bool try_toolkit(const char *root) {
    return try_folder(root, "/lib64/") || try_folder(root, "/extras/CUPTI/lib64/") || try_folder(root, "/lib/");
}

/* Two copies of CUPTI in one process fight over the driver, so one that is already loaded comes first. */
void callbacks_start(void) {
    if (state != CALLBACKS_NOT_TRIED)
        return;
    if (!is_settled(subscribe_through(libraries_find_loaded("libcupti.so"))) && !try_folder("", "") &&
        !try_folder(PTRGUARD_CUPTI_DIR, "/") && !try_toolkit(getenv("CUDA_HOME")))
        try_toolkit("/usr/local/cuda");
    if (state == CALLBACKS_ON)
        watch_expect_callbacks();
}

enum callbacks_state callbacks_state(void) {
    return state;
}
