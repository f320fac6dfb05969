/* Writes whose bytes the model does not follow. Each ends what was known of the memory that it may touch. */
#include "src/model/contents_write.h"
#include "src/model/update_write.h"
#include "src/model/written_write.h"

void unseen_write_end(struct call_facts *facts) {
    const struct event *event = facts->event;
    struct allocation *target = registry_edit(registry_live_at(event->to.address));
    if (facts->mark)
        order_note_gate(facts->mark);
    /* No record says where it lands: a batch of operations, or a device variable by its real address. */
    if (!target) {
        contents_note_launch(true);
        written_drop_all();
        return;
    }
    target->exposed = target->may_hide_addresses = true;
    target->uses++;
    target->written_unseen |= event->action == ACTION_EXPORT;
    size_t offset = event->to.address - target->start;
    if (target->written_unseen) {
        contents_drop(target);
        written_drop(target);
    } else {
        contents_forget(target, offset, event->width);
        written_add(target, (struct byte_span){offset, offset + event->width});
    }
}
