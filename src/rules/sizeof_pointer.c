#include "src/rules/sizeof_pointer.h"

#include "src/rules/draft.h"
#include "src/rules/party.h"
#include "src/source/size.h"

#include <string.h>

enum { POINTER_BYTES = sizeof(void *) };

struct buffer {
    struct party party;
    const char *name;
    const struct type *element;
};

struct buffers {
    struct buffer each[2];
    size_t count;
};

static const struct type *innermost_element(const struct type *type) {
    while (type && type->kind == TYPE_ARRAY)
        type = type_target(type);
    return type;
}

static struct buffer study_buffer(struct check *check, int index) {
    const struct event *event = check->event;
    struct buffer buffer = {.party = party_of(event, index)};
    struct written written = check_argument(check, event->has_slot ? 1 : buffer.party.operand->argument);
    struct expression value = {0};
    if (!written.text || !expression_evaluate(check_frames(check), written, &value))
        return buffer;
    buffer.name = event->has_slot && written.text[0] == '&' ? text_intern(written.text + 1) : written.text;
    if (event->has_slot)
        buffer.element = value.pointee && value.pointee->kind == TYPE_POINTER ? type_target(value.pointee) : NULL;
    else
        buffer.element = buffer.party.operand->side == SIDE_SYMBOL ? value.type : value.pointee;
    buffer.element = innermost_element(buffer.element);
    check_site(check)->elements[index] = buffer.element;
    return buffer;
}

static struct buffers study_buffers(struct check *check) {
    struct buffers buffers = {0};
    if (check->event->to.side != SIDE_ARRAY)
        buffers.each[buffers.count++] = study_buffer(check, TARGET);
    if (check->event->kind == EVENT_COPY && check->event->from.side != SIDE_ARRAY)
        buffers.each[buffers.count++] = study_buffer(check, SOURCE);
    return buffers;
}

static bool is_raw(const struct type *element) {
    return !element || element->size <= 1;
}

static bool names_buffer(const struct size_operand *operand, const struct buffer *buffer) {
    const char *text = operand->written.text;
    if (operand->is_type_name || !buffer->name || !text)
        return false;
    if (strcmp(text, buffer->name) == 0)
        return true;
    const char *name = buffer->name + (buffer->name[0] == '&');
    return operand->is_container && text_starts_with(name, text) && name[strlen(text)] &&
           strchr(".[", name[strlen(text)]);
}

/* The size is a handle's where the call moves what the handle leads to, and neither side holds handles. */
static bool is_mistaken(const struct size_operand *operand, const struct buffers *buffers) {
    bool matches = false;
    bool all_known = true;
    if (!operand->is_pointer && !operand->is_container)
        return false;
    for (const struct buffer *buffer = buffers->each; buffer < buffers->each + buffers->count; buffer++) {
        const struct type *element = buffer->element;
        if (element && (element->kind == TYPE_POINTER || type_container_element(element)))
            return false;
        if (names_buffer(operand, buffer))
            matches = all_known = true;
        else if (is_raw(element) && operand->is_type_name)
            return false;
        else if (!element)
            all_known = matches;
        else if (operand->pointee && type_equal(innermost_element(operand->pointee), element))
            matches = true;
    }
    return matches && all_known;
}

/* The smallest of the objects that the call starts on; 0 if none is known. */
static size_t smallest_object(struct check *check, struct buffers *buffers) {
    size_t smallest = 0;
    for (struct buffer *buffer = buffers->each; buffer < buffers->each + buffers->count; buffer++) {
        struct location *at = &buffer->party.at;
        location_find_variable(at, check_frames(check));
        if (at->size && (at->space != SPACE_HOST_STACK || at->variable) && (!smallest || location_room(at) < smallest))
            smallest = location_room(at);
    }
    return smallest;
}

static void suggest(struct finding *finding, const struct size_origin *origin, const struct size_operand *operand,
                    size_t object) {
    const char *text = operand->written.text;
    const struct type *element = operand->pointee;
    const char *each = element && element->size ? element->name : text_intern_printf("*%s", text);
    if (operand->is_container)
        draft_fix(finding, "Write `%s.size() * sizeof(%s[0])`.", text, text);
    else if (!origin->is_bare)
        draft_fix(finding, "Multiply by the size of one element: `sizeof(%s)`.", each);
    else if (element && element->size && object == element->size)
        draft_fix(finding, "Write `sizeof(%s)`.", each);
    else if (element && element->size && object > POINTER_BYTES && object % element->size == 0)
        draft_fix(finding,
                  "A pointer does not know how much it points to. Write the count yourself: `%zu * sizeof(%s)`.",
                  object / element->size, each);
    else
        draft_fix(finding,
                  "A pointer does not know how much it points to. Write the count yourself: `count * sizeof(%s)`.",
                  each);
}

static enum severity severity_of(const struct size_origin *origin, const struct size_operand *operand, size_t object) {
    bool is_same_size = operand->pointee && operand->pointee->size == operand->size;
    if (is_same_size && (!origin->is_bare || object <= operand->size))
        return SEVERITY_NOTE; /* it happens to give the right number */
    if (origin->is_bare && object == operand->size && (!operand->pointee || operand->pointee->size < object))
        return SEVERITY_WARNING;
    return origin->is_bare && object ? SEVERITY_ERROR : SEVERITY_WARNING;
}

static finding_id earlier_size_finding(const struct buffers *buffers) {
    for (const struct buffer *buffer = buffers->each; buffer < buffers->each + buffers->count; buffer++)
        if (buffer->party.at.allocation && buffer->party.at.allocation->size_finding)
            return buffer->party.at.allocation->size_finding;
    return 0;
}

static finding_id report(struct check *check, struct buffers *buffers, const struct size_origin *origin,
                         const struct size_operand *operand) {
    const struct event *event = check->event;
    size_t object = smallest_object(check, buffers);
    enum severity severity = severity_of(origin, operand, object);
    finding_id earlier = earlier_size_finding(buffers);
    if (earlier) {
        draft_symptom(earlier, severity, check_stack(check), "%s is given `sizeof(%s)` too", event->call,
                      operand->written.text);
        return earlier;
    }
    struct finding finding;
    draft_begin(&finding, RULE_SIZEOF_POINTER, severity, check_stack(check),
                "`sizeof(%s)` is %zu, the size of the %s and not of the data, so %s is given %zu bytes",
                operand->written.text, operand->size, operand->is_container ? "container object" : "pointer",
                event->call, event->width);
    draft_move_to(&finding, &operand->place);
    draft_relate(&finding, "size", check_stack(check), "%s uses that size here", event->call);
    for (struct buffer *buffer = buffers->each; buffer < buffers->each + buffers->count; buffer++)
        party_draw(check, &finding, &buffer->party, false);
    suggest(&finding, origin, operand, object);
    return draft_report(&finding);
}

static finding_id study_site(struct check *check) {
    struct site *site = check_site(check);
    struct buffers buffers = study_buffers(check);
    struct written size = check_argument(check, check->event->size_argument);
    struct size_origin origin;
    if (!size.text || !size_trace(check_frames(check), size, check->event->width / check->event->unit, &origin))
        return 0;
    site->size_text = origin.is_complete || origin.operand_count ? origin.expanded : NULL;
    site->size_has_sizeof = origin.operand_count > 0;
    for (size_t i = 0; i < origin.operand_count && (origin.is_bare || origin.is_product); i++)
        if (is_mistaken(&origin.operands[i], &buffers))
            return report(check, &buffers, &origin, &origin.operands[i]);
    return 0;
}

/* One pointer's worth between the starts of two larger blocks may as well be a reduction's first element. */
static void note_without_source(struct check *check) {
    struct party parties[] = {party_of(check->event, TARGET), party_of(check->event, SOURCE)};
    for (size_t i = 0; i < 2; i++)
        if (parties[i].at.start != parties[i].at.address || parties[i].at.size <= POINTER_BYTES)
            return;
    if (parties[TARGET].at.size != parties[SOURCE].at.size || check_is_from_library(check))
        return;
    struct finding finding;
    draft_begin(&finding, RULE_SIZEOF_POINTER, SEVERITY_NOTE, check_stack(check),
                "%s moves %d bytes, the size of a pointer, between two blocks of %zu bytes", check->event->call,
                POINTER_BYTES, parties[TARGET].at.size);
    party_draw(check, &finding, &parties[TARGET], false);
    party_draw(check, &finding, &parties[SOURCE], false);
    draft_fix(&finding,
              "If the size is `sizeof` of a pointer, write `count * sizeof(*pointer)`. With -g and the source "
              "at hand, ptrguard can tell.");
    draft_report(&finding);
}

void sizeof_pointer_check(struct check *check) {
    struct site *site = check_site(check);
    if (site->visits > 1) {
        report_repeat(site->size_finding);
    } else if (site->has_debug_info) {
        site->size_finding = study_site(check);
    }
    if (site->visits == 1 && !site->size_text && !site->size_finding && check->event->kind == EVENT_COPY &&
        check->event->width == POINTER_BYTES && check->event->height == 1)
        note_without_source(check);
    check->size_finding = site->size_finding;
}
