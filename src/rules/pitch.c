#include "src/rules/pitch.h"

#include "src/rules/draft.h"

static bool has_rows(const struct event *event) {
    return event->height > 1 || event->depth > 1;
}

static void report(struct check *check, struct party *parties, size_t count, struct party *wrong,
                   enum severity severity, size_t right) {
    if (check_repeats(check, RULE_WRONG_PITCH))
        return;
    bool is_pitched = wrong->at.allocation && wrong->at.allocation->pitch;
    struct finding finding;
    draft_begin(&finding, RULE_WRONG_PITCH, severity, check_stack(check),
                "%s is told that the rows of %s are %zu bytes apart, but they are %s%zu", check->event->call,
                party_title(check, wrong), wrong->operand->pitch, is_pitched ? "" : "at least ", right);
    if (!is_pitched && wrong->operand->pitch > right)
        finding.message =
            text_intern_printf("%s is given the other side's pitch, %zu, for %s, whose rows have no padding",
                               check->event->call, wrong->operand->pitch, party_title(check, wrong));
    for (struct party *party = parties; party < parties + count; party++)
        party_draw(check, &finding, party, party == wrong);
    draft_history(&finding, party_name(check, wrong), &wrong->at);
    if (is_pitched)
        draft_fix(&finding, "Pass the pitch that %s returned.", wrong->at.origin);
    else
        draft_fix(&finding,
                  "Each side has a pitch of its own, in bytes. For an array without padding it is the width of a "
                  "row: %zu.",
                  right);
    draft_conclude(check, &finding);
}

/* A multiple of the pitch skips rows, and a library may lay out a pitched block as it likes. */
static bool ignores_padding(struct check *check, const struct party *party) {
    const struct allocation *allocation = party->at.allocation;
    return allocation && allocation->pitch && party->operand->pitch % allocation->pitch != 0 &&
           party->operand->pitch == check->event->width && !check_is_from_library(check);
}

/* One run of bytes, as long as all the rows together, between a pitched block and an array without padding. */
static void check_flat_copy(struct check *check, struct party *pitched, struct party *plain) {
    const struct allocation *allocation = pitched->at.allocation;
    if (!allocation || !allocation->pitch || pitched->at.address != allocation->start)
        return;
    const struct site *made = site_of(allocation->allocated_at);
    if (made->rows < 2 || made->row_bytes == allocation->pitch || made->rows * allocation->pitch != allocation->size ||
        check->event->width != made->rows * made->row_bytes || check_is_from_library(check) ||
        check_repeats(check, RULE_WRONG_PITCH))
        return;
    location_find_variable(&plain->at, check_frames(check));
    if (location_room(&plain->at) != check->event->width)
        return;
    struct finding finding;
    draft_begin(&finding, RULE_WRONG_PITCH, SEVERITY_WARNING, check_stack(check),
                "%s takes the rows of %s to be %zu bytes apart, but they are %zu", check->event->call,
                party_title(check, pitched), made->row_bytes, allocation->pitch);
    party_draw(check, &finding, pitched, true);
    party_draw(check, &finding, plain, false);
    draft_history(&finding, party_name(check, pitched), &pitched->at);
    draft_fix(&finding, "%s pads each row. Copy with cudaMemcpy2D, and pass it the pitch that was returned.",
              allocation->call);
    draft_conclude(check, &finding);
}

void pitch_check(struct check *check, struct party *parties, size_t count) {
    const struct event *event = check->event;
    for (size_t i = 0; count == 2 && !has_rows(event) && i < count && !check->finding; i++)
        check_flat_copy(check, &parties[i], &parties[1 - i]);
    for (struct party *party = parties; has_rows(event) && party < parties + count && !check->finding; party++) {
        const struct allocation *allocation = party->at.allocation;
        if (!party_is_pointer(party) || event->width_in_texels)
            continue;
        if (party->operand->pitch < event->width)
            report(check, parties, count, party, SEVERITY_ERROR,
                   allocation && allocation->pitch ? allocation->pitch : event->width);
        else if (ignores_padding(check, party))
            report(check, parties, count, party, SEVERITY_WARNING, allocation->pitch);
    }
}

bool pitch_explain_overrun(struct check *check, struct party *parties, size_t count, struct party *small) {
    const struct event *event = check->event;
    const struct allocation *other = count > 1 ? parties[1 - small->index].at.allocation : NULL;
    if (!has_rows(event) || !other || !other->pitch || small->operand->pitch != other->pitch ||
        small->operand->pitch <= event->width ||
        event->width * event->height * event->depth > location_room(&small->at))
        return false;
    report(check, parties, count, small, SEVERITY_ERROR, event->width);
    return true;
}
