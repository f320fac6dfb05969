#include "src/rules/elements.h"

#include "src/program/variable.h"
#include "src/rules/draft.h"
#include "src/source/file.h"

#include <ctype.h>
#include <string.h>

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* Where `wanted` ends if it starts at `text`, whatever the spacing; else null. */
static const char *match_loosely(const char *text, const char *wanted) {
    for (; *wanted; wanted++) {
        if (*wanted == ' ')
            continue;
        text += strspn(text, " \t");
        if (*text++ != *wanted)
            return NULL;
    }
    return text;
}

/* Whether `count` stands in `text` as whole tokens. */
static bool mentions(const char *text, const char *count) {
    for (const char *start = text; text && *start; start++) {
        const char *end = start > text && is_name_character(start[-1]) ? NULL : match_loosely(start, count);
        if (end && !is_name_character(*end))
            return true;
    }
    return false;
}

static bool line_mentions(const struct place *place, const char *count) {
    return place->user && place->line && mentions(source_line(place, place->line), count);
}

static bool declaration_mentions(struct check *check, const struct party *party, const char *count) {
    struct written written = check_argument(check, party->operand->argument);
    if (!written.text)
        return false;
    const char *name = written.text + (written.text[0] == '&');
    size_t length = 0;
    while (is_name_character(name[length]))
        length++;
    if (length && strncmp(count, name, length) == 0 && strcmp(count + length, ".size()") == 0)
        return true;
    struct variable variable;
    return variable_named(check_frames(check), written.depth, text_intern_bytes(name, length), &variable) &&
           line_mentions(&variable.declared, count);
}

/* Whether the object was made with the same expression as its number of elements. */
static bool was_sized_by(struct check *check, const struct party *party, const char *count) {
    if (party->at.origin_at) {
        const struct site *made = site_of(party->at.origin_at);
        return made->size_has_sizeof && mentions(made->size_text, count);
    }
    struct place origin = location_origin_place(&party->at);
    return line_mentions(&origin, count) || declaration_mentions(check, party, count);
}

static void suggest(struct finding *finding, const char *count, const struct type *element) {
    draft_fix(finding, "Sizes are in bytes: write `%s * sizeof(%s)`.", or_else(count, "count"),
              element ? element->name : "element");
}

static bool has_count_as_size(const struct allocation *allocation) {
    const struct site *made = allocation ? site_of(allocation->allocated_at) : NULL;
    return made && made->size_text && !made->size_has_sizeof;
}

static void report_short_call(struct check *check, struct party *parties, size_t count, struct party *whole) {
    const struct site *site = check_site(check);
    const struct type *element = site->elements[whole->index];
    struct finding finding;
    draft_begin(&finding, RULE_SIZE_IN_ELEMENTS, SEVERITY_ERROR, check_stack(check),
                "`%s` is a number of elements, but %s takes bytes: it covers %zu of the %zu bytes of %s",
                site->size_text, check->event->call, check->event->width, whole->at.size, party_title(check, whole));
    for (struct party *party = parties; party < parties + count; party++) {
        party_draw(check, &finding, party, party == whole);
        if (has_count_as_size(party->at.allocation))
            draft_relate(&finding, "allocation", party->at.origin_at, "%s is given a count too", party->at.origin);
    }
    draft_history(&finding, party_name(check, whole), &whole->at);
    suggest(&finding, site->size_text, element);
    draft_conclude(check, &finding);
}

static bool is_counted_in_elements(struct check *check, struct party *party) {
    const struct site *site = check_site(check);
    const struct type *element = site->elements[party->index];
    if (!element || element->size <= 1 || !party_is_pointer(party))
        return false;
    location_find_variable(&party->at, check_frames(check));
    return party->at.start == party->at.address && party->at.size == check->event->width * element->size &&
           was_sized_by(check, party, site->size_text);
}

void elements_check(struct check *check, struct party *parties, size_t count) {
    struct site *site = check_site(check);
    const struct event *event = check->event;
    if (!site->size_text || site->size_has_sizeof || event->unit != 1 || event->height != 1 || event->depth != 1 ||
        check_repeats(check, RULE_SIZE_IN_ELEMENTS) || !check_may_try(check, ATTEMPT_COUNT_ELEMENTS))
        return;
    for (struct party *party = parties; party < parties + count && !check->finding; party++) {
        if (!is_counted_in_elements(check, party))
            continue;
        for (const struct party *other = parties; other < parties + count && !check->finding; other++)
            check->finding = other->at.allocation ? other->at.allocation->size_finding : 0;
        if (check->finding)
            draft_symptom(check->finding, SEVERITY_ERROR, check_stack(check), "%s is given a count too", event->call);
        else
            report_short_call(check, parties, count, party);
    }
    check->size_finding = check->finding;
}

static bool is_element_size(size_t ratio, const struct type *element) {
    return element && element->size > 1 ? ratio == element->size : ratio == 2 || ratio == 4 || ratio == 8;
}

bool elements_explain_overrun(struct check *check, struct party *small, const struct party *other) {
    const struct allocation *allocation = small->at.allocation;
    const struct site *made = site_of(allocation->allocated_at);
    const struct type *element = check_site(check)->elements[small->index];
    size_t bytes = check->event->width;
    /* Registering part of a block that is then copied whole needs no source to be seen for what it is. */
    bool is_evident =
        allocation->kind == MEMORY_REGISTERED && !made->size_has_sizeof && other && other->at.size == bytes;
    if (small->at.address != allocation->start || bytes % allocation->size ||
        !is_element_size(bytes / allocation->size, element) || !(has_count_as_size(allocation) || is_evident))
        return false;
    struct finding finding;
    draft_begin(&finding, RULE_SIZE_IN_ELEMENTS, SEVERITY_ERROR, allocation->allocated_at,
                "%s is a number of elements, but %s takes bytes: %s gets %zu bytes and needs %zu",
                quoted(made->size_text, "the size"), allocation->call, party_title(check, small), allocation->size,
                bytes);
    party_draw(check, &finding, small, true);
    draft_relate(&finding, "copy", check_stack(check), "%s of %zu bytes runs past it here", check->event->call, bytes);
    suggest(&finding, made->size_text, element);
    draft_conclude(check, &finding);
    return true;
}
