/* What a device asks of the stream model, as it does the work itself. */
#include "src/model/streams_parts.h"

void streams_ask_for_device(struct streams *streams, int (*current)(void)) {
    streams->ask_for_device = current;
    streams->uses_other_devices = true;
}

unsigned streams_lane(stream_mark mark) {
    return lanes_lane_of(mark);
}

void streams_clock_add(const struct streams *streams, struct stream_clock *clock, stream_mark mark,
                       const struct stream_clock *prerequisites) {
    lanes_join(&streams->lanes, clock, prerequisites);
    lanes_add(clock, mark);
}

bool streams_clock_has(const struct stream_clock *clock, stream_mark mark) {
    unsigned lane = lanes_lane_of(mark);
    return (clock->lanes >> lane & 1) && clock->times[lane] >= mark / STREAM_LANES;
}

bool streams_have_finished(const struct streams *streams, const struct stream_clock *clock) {
    stream_mark marks[STREAM_LANES];
    return lanes_list(&streams->lanes, clock, marks) == 0;
}

void streams_finish(struct streams *streams, stream_mark mark) {
    lanes_settle(&streams->lanes, mark);
}
