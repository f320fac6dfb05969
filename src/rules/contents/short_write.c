#include "src/rules/contents/short_write.h"

#include "src/model/written.h"
#include "src/rules/contents/host_twin.h"

enum { MOST_WRITES = 64, LEAST_SIDE = 8 };

/* A block shares its place with others, and the latest keeps it. */
static struct short_write writes[MOST_WRITES];
static struct site_table attempts;

const struct short_write *short_write_to(const struct allocation *block) {
    const struct short_write *write = &writes[block->serial % MOST_WRITES];
    return write->serial == block->serial ? write : NULL;
}

static const struct type *element_of(const struct site *site) {
    const struct type *element = site->buffers[TARGET].element;
    return element && element->size ? element : site->buffers[SOURCE].element;
}

static bool has_wrong_sizeof(const struct site *site, size_t bytes, size_t whole) {
    const struct size_origin *origin = site->size.origin;
    const struct type *element = element_of(site);
    if (!origin || origin->operand_count != 1 || !element || !origin->operands[0].size)
        return false;
    const struct size_operand *operand = &origin->operands[0];
    if (origin->is_bare && !operand->is_type_name && operand->size == sizeof(size_t) && element->size != operand->size)
        return true;
    return operand->size < element->size && bytes / operand->size * element->size == whole;
}

/* Without the source these are only numbers, so they count only between two objects of one size. */
static bool lacks_factor(const struct site *site, size_t bytes, size_t whole) {
    const struct type *element = element_of(site);
    size_t ratio = whole % bytes ? 0 : whole / bytes;
    bool is_one_row = element && ratio >= LEAST_SIDE && ratio * element->size == bytes;
    if (site->size.has_sizeof || is_one_row)
        return is_one_row;
    if (element && element->size)
        return element->size > 1 && ratio == element->size;
    return bytes == sizeof(void *) || (!site->size.text && (ratio == sizeof(float) || ratio == sizeof(double)));
}

static enum short_sign sign_of(struct call_context *context, const struct short_write *write, size_t whole) {
    const struct site *site = context_site(context);
    const struct location *source = &write->source;
    if (has_wrong_sizeof(site, write->bytes, whole))
        return SHORT_BY_SIZEOF;
    if (!source->address || source->address != source->start || source->size != whole)
        return SHORT_NO_SIGN;
    if (lacks_factor(site, write->bytes, whole))
        return SHORT_BY_FACTOR;
    /* An array and its block may both have room to spare, so the size has to look like a slip too. */
    bool is_fraction = whole % write->bytes == 0;
    bool has_more = is_fraction && host_bytes_are_filled(source->address + write->bytes, whole - write->bytes);
    return has_more ? SHORT_OF_ITS_ARRAY : SHORT_NO_SIGN;
}

static void record(struct call_context *context, const struct allocation *block) {
    struct call_facts *facts = context->facts;
    struct short_write *write = &writes[block->serial % MOST_WRITES];
    *write = (struct short_write){
        .serial = block->serial, .stack = context_stack(context), .bytes = facts->args[TARGET].extent};
    if (context->size_finding) {
        write->sign = SHORT_HAS_FINDING;
        write->finding = context->size_finding;
    } else if (site_may_try(&attempts, write->stack)) {
        if (facts->arg_count == 2 && space_is_host_writable(facts->args[SOURCE].at.space)) {
            location_find_variable(&facts->args[SOURCE].at, context_frames(context));
            write->source = facts->args[SOURCE].at;
        }
        write->sign = sign_of(context, write, block->size);
    }
}

COMMON void short_write_note(struct call_context *context) {
    const struct pointer_arg *target = &context->facts->args[TARGET];
    const struct allocation *block = target->at.allocation;
    if (!block || !written_is_incomplete(block) || target->at.address != block->start || target->extent >= block->size)
        return;
    if (context->event->height == 1 && written_none_of(block, (struct byte_span){0, block->size}))
        record(context, block);
}
