#include "src/model/streams_lanes.h"

static uint64_t bit(unsigned index) {
    return (uint64_t)1 << index;
}

static unsigned lowest(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

static stream_mark mark_of(unsigned lane, uint64_t time) {
    return time * STREAM_LANES + lane;
}

unsigned lanes_lane_of(stream_mark mark) {
    return mark % STREAM_LANES;
}

static uint64_t time_of(stream_mark mark) {
    return mark / STREAM_LANES;
}

bool lanes_is_complete(const struct lanes *lanes, stream_mark mark) {
    const struct lane *lane = &lanes->lane[lanes_lane_of(mark)];
    uint64_t time = time_of(mark);
    return time <= lane->settled || (time >= lane->first && time <= lane->done);
}

static bool is_better_to_take(const struct lane *lane, const struct lane *other) {
    bool is_idle = lane->done >= lane->last;
    return is_idle != (other->done >= other->last) ? is_idle : lane->last < other->last;
}

static struct lane_lease take_lane(struct lanes *lanes, unsigned device) {
    struct lane *lane = lanes->lane;
    for (struct lane *other = lane + 1; other < lanes->lane + STREAM_LANES; other++)
        if (is_better_to_take(other, lane))
            lane = other;
    if (lane->done < lane->last)
        lane->abandoned_on |= bit(lane->device);
    if (lane->done < lane->host_function)
        lane->abandoned_host_function = lane->host_function;
    lane->host_function = 0;
    lane->first = lanes->now;
    lane->device = device;
    return (struct lane_lease){(unsigned)(lane - lanes->lane), lane->first};
}

stream_mark lanes_append(struct lanes *lanes, struct lane_lease *lease, unsigned device, bool calls_host) {
    lanes->now++;
    if (!lease->first || lanes->lane[lease->lane].first != lease->first)
        *lease = take_lane(lanes, device);
    struct lane *lane = &lanes->lane[lease->lane];
    lane->previous = lane->last;
    lane->last = lanes->now;
    lanes->busy |= bit(lease->lane);
    if (calls_host) {
        lanes->calling_host |= bit(lease->lane);
        lane->host_function = lane->last;
    }
    return mark_of(lease->lane, lane->last);
}

stream_mark lanes_previous(const struct lanes *lanes, stream_mark last) {
    return mark_of(lanes_lane_of(last), lanes->lane[lanes_lane_of(last)].previous);
}

static void raise_time(struct stream_clock *clock, unsigned lane, uint64_t time) {
    if (!(clock->lanes & bit(lane)) || clock->times[lane] < time)
        clock->times[lane] = time;
    clock->lanes |= bit(lane);
}

void lanes_add(struct stream_clock *clock, stream_mark mark) {
    raise_time(clock, lanes_lane_of(mark), time_of(mark));
}

void lanes_join(const struct lanes *lanes, struct stream_clock *into, const struct stream_clock *from) {
    for (uint64_t rest = from->lanes & lanes->busy; rest; rest &= rest - 1)
        raise_time(into, lowest(rest), from->times[lowest(rest)]);
}

void lanes_all_work(const struct lanes *lanes, struct stream_clock *out) {
    out->lanes = 0;
    for (uint64_t rest = lanes->busy; rest; rest &= rest - 1)
        raise_time(out, lowest(rest), lanes->lane[lowest(rest)].last);
}

void lanes_leased_until(const struct lane_lease *lease, const struct stream_clock *clock, uint64_t time,
                        struct stream_clock *out) {
    out->lanes = 0;
    if (lease->first && lease->first <= time)
        raise_time(out, lease->lane, clock->times[lease->lane] < time ? clock->times[lease->lane] : time);
}

size_t lanes_list(const struct lanes *lanes, const struct stream_clock *clock, stream_mark out[STREAM_LANES]) {
    size_t count = 0;
    for (uint64_t rest = clock->lanes & lanes->busy; rest; rest &= rest - 1)
        if (clock->times[lowest(rest)] > lanes->lane[lowest(rest)].settled)
            out[count++] = mark_of(lowest(rest), clock->times[lowest(rest)]);
    return count;
}

/* Draws the consequences of a change in what is known of one lane. */
static void review(struct lanes *lanes, unsigned index) {
    struct lane *lane = &lanes->lane[index];
    if (!lane->abandoned_on) {
        uint64_t known = lane->done >= lane->first ? lane->done : lane->first - 1;
        lane->settled = known > lane->settled ? known : lane->settled;
    }
    if (lane->settled >= lane->last)
        lanes->busy &= ~bit(index);
    if (lane->abandoned_host_function <= lane->settled && lane->host_function <= lane->done)
        lanes->calling_host &= ~bit(index);
}

static void complete_until(struct lanes *lanes, unsigned index, uint64_t time) {
    struct lane *lane = &lanes->lane[index];
    if (time >= lane->first && time > lane->done)
        lane->done = time;
    review(lanes, index);
}

void lanes_complete(struct lanes *lanes, const struct stream_clock *clock) {
    for (uint64_t rest = clock->lanes & lanes->busy; rest; rest &= rest - 1)
        complete_until(lanes, lowest(rest), clock->times[lowest(rest)]);
}

void lanes_complete_device(struct lanes *lanes, unsigned device, uint64_t until) {
    for (uint64_t rest = lanes->busy; rest; rest &= rest - 1) {
        struct lane *lane = &lanes->lane[lowest(rest)];
        if (lane->first <= until)
            lane->abandoned_on &= ~bit(device);
        complete_until(lanes, lowest(rest), lane->device == device ? until : 0);
    }
}

void lanes_settle(struct lanes *lanes, stream_mark mark) {
    struct lane *lane = &lanes->lane[lanes_lane_of(mark)];
    lane->settled = time_of(mark);
    if (lane->settled >= lane->first)
        lane->abandoned_on = 0;
    complete_until(lanes, lanes_lane_of(mark), lane->settled);
}

void lanes_doubt(struct lanes *lanes, const struct stream_clock *clock) {
    for (uint64_t rest = clock->lanes & lanes->busy; rest; rest &= rest - 1) {
        struct lane *lane = &lanes->lane[lowest(rest)];
        if (lane->doubted < clock->times[lowest(rest)])
            lane->doubted = clock->times[lowest(rest)];
    }
}

bool lanes_is_surely_pending(const struct lanes *lanes, stream_mark mark) {
    const struct lane *lane = &lanes->lane[lanes_lane_of(mark)];
    uint64_t time = time_of(mark);
    return time >= lane->first && time > lane->done && time > lane->doubted;
}
