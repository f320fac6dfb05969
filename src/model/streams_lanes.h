/* The lanes of the stream model's clocks; for streams*.c alone. One counter gives all times, so a lane can pass from
 * one stream to the next without touching any clock: a time before the present lease belongs to an earlier holder. */
#ifndef PTRGUARD_MODEL_STREAMS_LANES_H
#define PTRGUARD_MODEL_STREAMS_LANES_H

#include "src/model/streams.h"

enum { LANES_MOST_DEVICES = 64 };

struct lane {
    uint64_t first, previous, last;                  /* times of the holder's first work, and of the lane's last two */
    uint64_t done;                                   /* the holder's work is complete up to here */
    uint64_t settled;                                /* and everyone's up to here */
    uint64_t doubted;                                /* and it may be up to here */
    uint64_t abandoned_on;                           /* a bit for each device on which an earlier holder left work */
    uint64_t host_function, abandoned_host_function; /* times of the holder's last, and of the last left pending */
    unsigned device;
};

struct lanes {
    uint64_t now;
    uint64_t busy;         /* a bit for each lane with work that is not known to be complete */
    uint64_t calling_host; /* and for each where some of that is a host function */
    struct lane lane[STREAM_LANES];
};

/* A stream's hold on a lane, which lasts until another stream needs it. All zeros is none. */
struct lane_lease {
    unsigned lane;
    uint64_t first;
};

unsigned lanes_lane_of(stream_mark mark);

/* Adds work, renewing the lease if need be. */
stream_mark lanes_append(struct lanes *lanes, struct lane_lease *lease, unsigned device, bool calls_host);
/* The work before `last`, which was just appended. */
stream_mark lanes_previous(const struct lanes *lanes, stream_mark last);

void lanes_add(struct stream_clock *clock, stream_mark mark);
void lanes_join(const struct lanes *lanes, struct stream_clock *into, const struct stream_clock *from);
void lanes_all_work(const struct lanes *lanes, struct stream_clock *out);
/* The part of the holder's `clock` that it queued itself, no later than `time`. */
void lanes_leased_until(const struct lane_lease *lease, const struct stream_clock *clock, uint64_t time,
                        struct stream_clock *out);
/* Lists the clock's marks that are not settled, and returns how many. */
size_t lanes_list(const struct lanes *lanes, const struct stream_clock *clock, stream_mark out[STREAM_LANES]);

void lanes_complete(struct lanes *lanes, const struct stream_clock *clock);
void lanes_complete_device(struct lanes *lanes, unsigned device, uint64_t until);
/* All on the mark's lane up to it is complete, whoever queued it. */
void lanes_settle(struct lanes *lanes, stream_mark mark);
bool lanes_is_complete(const struct lanes *lanes, stream_mark mark);

void lanes_doubt(struct lanes *lanes, const struct stream_clock *clock);
/* False for the work of an earlier holder, whose completion the lane no longer follows. */
bool lanes_is_surely_pending(const struct lanes *lanes, stream_mark mark);

#endif
