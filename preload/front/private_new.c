#include "preload/front/private_new.h"

#include "preload/front/front.h"
#include "preload/front/heap_hooks.h"
#include "preload/front/modules.h"
#include "preload/front/new_sites.h"
#include "preload/front/next.h"
#include "preload/front/private_code.h"
#include "src/base/dynamic.h"

#include <dlfcn.h>
#include <string.h>

enum form { FORM_NEW, FORM_DELETE, FORM_SIZED_DELETE, FORM_OTHER };

static const char *const names[FORM_OTHER] = {"_Znwm", "_ZdlPv", "_ZdlPvm"};

static enum form form_of(const struct binding *binding) {
    enum form form = FORM_NEW;
    while (form < FORM_OTHER && strcmp(binding->name, names[form]) != 0)
        form++;
    return form;
}

static bool is_bare_jump(const unsigned char *code) {
    static const unsigned char endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    enum { JMP = 0xe9 };
    return code[0] == JMP || (memcmp(code, endbr64, sizeof endbr64) == 0 && code[sizeof endbr64] == JMP);
}

/* Modules that are built for an older C++ library, as cuFile is, export a sized delete that only calls the other. */
static bool is_replacement(enum form form, const void *function) {
    if (!function || new_sites_library_holds((uintptr_t)function))
        return false;
    return form != FORM_SIZED_DELETE || !is_bare_jump(function);
}

/* Any other binding can lead to a stub in an executable that takes the function's address, as Debian's Python does. */
static bool calls_past_hooks(const struct binding *binding) {
    bool is_hooked = binding->is_call && (strcmp(binding->name, "malloc") == 0 || strcmp(binding->name, "free") == 0);
    return is_hooked && modules_name_at((uintptr_t)*binding->slot) != modules_name_at((uintptr_t)private_new_bind);
}

/* One that the loader has yet to resolve counts too. */
static bool leads_to_replacement(const struct binding *binding, void *unused) {
    (void)unused;
    enum form form = form_of(binding);
    return form == FORM_OTHER ? calls_past_hooks(binding) : is_replacement(form, *binding->slot);
}

/* The library's operators call each other through the global scope. */
static bool has_plain_operators(const struct dl_phdr_info *module) {
    for (enum form form = FORM_NEW; form < FORM_OTHER; form++)
        if (is_replacement(form, next_lookup(RTLD_DEFAULT, names[form])))
            return false;
    return !dynamic_each_binding(module, leads_to_replacement, NULL);
}

/* An operator whose address is taken keeps it. */
static bool rebind(const struct binding *binding, void *module) {
    enum form form = binding->is_call ? form_of(binding) : FORM_OTHER;
    if (form != FORM_OTHER)
        dynamic_rebind(module, binding->slot,
                       form == FORM_NEW ? heap_hooks_private_new(*binding->slot) : heap_hooks_private_delete());
    return false;
}

void private_new_bind(const struct dl_phdr_info *module) {
    if (!module || !private_code_is_frameworks(module))
        return;
    front_thread()->inside = true;
    if (has_plain_operators(module))
        dynamic_each_binding(module, rebind, (void *)module);
    front_thread()->inside = false;
}
