#include "preload/front/new_sites.h"

#include "preload/front/front.h"
#include "preload/front/modules.h"
#include "preload/front/next.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_FRAME_WORDS = 64 };

/* The forms without a `nothrow` tag ignore the second argument. */
typedef void *operator_new(size_t size, const void *tag);

struct probe {
    const uintptr_t *operator_slot;
    struct new_site site;
    bool reached_malloc;
};

struct new_site new_sites[NEW_SITES_MAX];
_Atomic size_t new_site_count;
_Atomic uintptr_t new_sites_low, new_sites_span;

static FRONT_THREAD_LOCAL struct probe *volatile running_probe;

void new_sites_observe(const uintptr_t *slot) {
    struct probe *probe = running_probe;
    if (!probe)
        return;
    slot = new_sites_skip(slot);
    probe->site = (struct new_site){*slot, (size_t)(probe->operator_slot - slot)};
    probe->reached_malloc = true;
}

static void *note_operator_slot(size_t size, const void *tag) {
    (void)size;
    (void)tag;
    running_probe->operator_slot = RETURN_SLOT();
    return NULL;
}

static void add_site(struct new_site site) {
    size_t count = atomic_load(&new_site_count);
    if (count == NEW_SITES_MAX)
        return;
    new_sites[count] = site;
    uintptr_t low = site.return_address;
    uintptr_t high = site.return_address;
    for (size_t i = 0; i < count; i++) {
        low = new_sites[i].return_address < low ? new_sites[i].return_address : low;
        high = new_sites[i].return_address > high ? new_sites[i].return_address : high;
    }
    atomic_store(&new_sites_span, high - low);
    atomic_store(&new_sites_low, low);
    atomic_store(&new_site_count, count + 1);
}

static void calibrate_form(operator_new *form) {
    if (!form)
        return;
    /* Both are called by one instruction, so the first shows where the second's return address will lie. */
    operator_new *volatile steps[] = {note_operator_slot, form};
    struct probe probe = {0};
    void *block = NULL;
    running_probe = &probe;
    for (volatile size_t step = 0; step < 2; step++)
        block = steps[step](1, &probe);
    running_probe = NULL;
    free(block);

    if (probe.reached_malloc && probe.site.depth > 0 && probe.site.depth <= DEEPEST_FRAME_WORDS)
        add_site(probe.site);
}

static bool is_cxx_library(const char *path) {
    return path && (strstr(path, "/libstdc++.so") || strstr(path, "/libc++.so") || strstr(path, "/libc++abi.so"));
}

/* Each form may call an earlier one, so the first replaced form ends the list. */
static void calibrate_global_forms(void) {
    static const char *const forms[] = {"_Znwm", "_Znam", "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        void *form = next_lookup(RTLD_DEFAULT, forms[i]);
        if (!form || !is_cxx_library(modules_name_at((uintptr_t)form)))
            return;
        calibrate_form(form);
    }
}

/* One loaded with RTLD_LOCAL, as under Python. It is left open, so that its sites stay valid. */
static void calibrate_local_library(void) {
    const char *path = modules_name_matching(is_cxx_library);
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library)
        calibrate_form(next_lookup(library, "_Znwm"));
}

void new_sites_calibrate(void) {
    if (atomic_load(&new_site_count) == 0)
        calibrate_global_forms();
    if (atomic_load(&new_site_count) == 0)
        calibrate_local_library();
}

void new_sites_catch_up(void) {
    static bool has_tried;
    if (has_tried || atomic_load(&new_site_count) || !modules_have_started(is_cxx_library))
        return;
    has_tried = true;
    front_thread()->inside = true;
    new_sites_calibrate();
    front_thread()->inside = false;
}

bool new_sites_library_holds(uintptr_t address) {
    return atomic_load(&new_site_count) && modules_name_at(address) == modules_name_at(new_sites[0].return_address);
}
