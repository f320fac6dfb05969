#include "src/rules/leak.h"

#include "src/rules/draft.h"

static bool is_leaked(const struct allocation *allocation) {
    const struct site *site = site_of(allocation->allocated_at);
    return allocation->kind <= MEMORY_PINNED && !allocation->in_graph && !site->finding && !site->is_from_library;
}

static void report(const struct allocation *allocation) {
    const char *name = site_of(allocation->allocated_at)->slot_name;
    struct location at = location_of(allocation->start);
    struct finding finding;
    draft_begin(&finding, RULE_LEAK, SEVERITY_WARNING, allocation->allocated_at,
                "the %zu bytes that %s gave %s are never freed", allocation->size, allocation->call,
                quoted(name, "this call"));
    draft_row(&finding, or_else(name, "allocation"), 0, &at, true);
    draft_fix(&finding, "Call `%s(%s)` after the last use, and before the pointer is given a new allocation.",
              allocation->kind == MEMORY_PINNED ? "cudaFreeHost" : "cudaFree", or_else(name, "pointer"));
    site_of(allocation->allocated_at)->leak_finding = draft_report(&finding);
}

void leak_finish(void) {
    for (const struct allocation *allocation = registry_oldest(); allocation; allocation = allocation->next) {
        finding_id earlier = site_of(allocation->allocated_at)->leak_finding;
        if (earlier)
            report_repeat(earlier);
        else if (is_leaked(allocation))
            report(allocation);
    }
}
