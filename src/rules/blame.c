#include "src/rules/blame.h"

#include "src/rules/by_value.h"
#include "src/rules/clobber.h"
#include "src/rules/draft.h"

enum { MOST_REMEMBERED = 64 };

static struct {
    uintptr_t value;
    const char *name;
    finding_id finding;
} remembered[MOST_REMEMBERED];
static size_t remembered_count;

static size_t entries(void) {
    return remembered_count < MOST_REMEMBERED ? remembered_count : MOST_REMEMBERED;
}

static uintptr_t without_offset(uintptr_t value) {
    return value < NULL_PAGE_END ? 0 : value;
}

void blame_remember(uintptr_t value, const char *name, finding_id finding) {
    if (blame_recall(value, name) == finding)
        return;
    size_t index = remembered_count++ % MOST_REMEMBERED;
    remembered[index].value = without_offset(value);
    remembered[index].name = name;
    remembered[index].finding = finding;
}

finding_id blame_recall(uintptr_t value, const char *name) {
    value = without_offset(value);
    for (size_t i = 0; i < entries(); i++)
        if (remembered[i].finding && remembered[i].value == value &&
            (value || !remembered[i].name || remembered[i].name == name))
            return remembered[i].finding;
    return 0;
}

void blame_forget(uintptr_t value) {
    for (size_t i = 0; i < entries(); i++)
        if (remembered[i].value == value)
            remembered[i].finding = 0;
}

bool blame_earlier_mistake(struct check *check, const struct location *bad, const char *name, const char *symptom) {
    struct lost_allocation lost;
    finding_id finding = 0;
    if (bad->space == SPACE_DEVICE)
        finding = clobber_confirm(bad->start);
    else if (by_value_find(check, bad->address, &lost))
        finding = by_value_report(&lost, name);
    if (!finding)
        finding = blame_recall(bad->address, name);
    if (!finding)
        return false;
    draft_symptom(finding, SEVERITY_NOTE, check_stack(check), "%s", symptom);
    check->finding = finding;
    return true;
}
