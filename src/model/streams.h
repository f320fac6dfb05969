/* The order of work on streams, and how much of it is known to be complete. The rules and the stand-in device each keep
 * one of these, so that both mean the same by streams, events, capture and waiting.
 *
 * Order is kept as vector clocks. A clock has a fixed number of lanes, and a stream borrows one while it has work in
 * flight, so a call costs a few steps and memory follows the streams and events that are alive. When the lanes run out,
 * or a stream's creation was not seen, the model loses knowledge but never invents it: such work is "not known to be
 * complete" until its device is waited for. Not thread-safe; the calling thread picks the default streams. */
#ifndef PTRGUARD_MODEL_STREAMS_H
#define PTRGUARD_MODEL_STREAMS_H

#include "src/base/event.h"

enum { STREAM_LANES = 64 };

struct streams;

/* Names one piece of queued work. 0 names none, and is complete. */
typedef uint64_t stream_mark;

/* Some work, as the time of the last piece on each lane. All zeros is none. */
struct stream_clock {
    uint64_t lanes; /* a bit for each time that is set */
    uint64_t times[STREAM_LANES];
};

struct streams *streams_create(void);
void streams_destroy(struct streams *streams);

/* Take this before a call is made. Work that other threads queue while the call waits is then not taken as awaited. */
uint64_t streams_now(const struct streams *streams);

/* Follows one call of any kind, and returns the mark of the work that it queued: 0 if none, or if it was captured.
 * A failed call changes nothing, except that it may end a capture. A launch may be noted before it is made. */
stream_mark streams_note(struct streams *streams, const struct event *event, uint64_t began);

/* The capture that work on this stream joins, or 0. No two captures have the same number. */
uint64_t streams_capture(const struct streams *streams, uintptr_t stream);
bool streams_began_capture(const struct streams *streams, uintptr_t stream);

bool streams_is_complete(const struct streams *streams, stream_mark mark);
bool streams_all_complete(const struct streams *streams);

/* Whether a host function, queued by itself or in a graph, may be running or yet to run. */
bool streams_host_function_pending(const struct streams *streams);

/* A race needs the opposite proof: that nothing can have ordered two pieces of work. So beside what is known to be
 * complete the model keeps what may be, which it calls doubted. Each loss of knowledge above is a doubt, and so is each
 * call that may wait. A gate is work that may wait for, or tell of, other work by means of its own, as a host function
 * can. All that is queued before it is known to be complete is doubted. */

/* Whether nothing can have told the host that it is complete. */
bool streams_is_surely_pending(const struct streams *streams, stream_mark mark);
/* Whether it is also surely not among what the work of the last noted call follows. */
bool streams_is_surely_unordered(const struct streams *streams, stream_mark mark);

void streams_doubt_all(struct streams *streams);
/* All that the stream's next work would follow. */
void streams_doubt_stream(struct streams *streams, uintptr_t stream);
/* All work, from now on too. */
void streams_doubt_for_good(struct streams *streams);
void streams_add_gate(struct streams *streams, stream_mark mark);
bool streams_use_several_devices(const struct streams *streams);

/* The rest is for a device, which does the work itself and says when each piece is finished. */

/* From now on a thread's device is what this gives, and not the last that it was noted to choose. */
void streams_ask_for_device(struct streams *streams, int (*current)(void));

/* What must finish before the event's wait returns, or before its work starts. */
void streams_prerequisites(struct streams *streams, const struct event *event, struct stream_clock *out);

/* Notes work that cannot be done at once. Its prerequisites include all before it on its lane: streams that share one
 * are ordered, as if they shared a hardware queue. */
stream_mark streams_queue(struct streams *streams, const struct event *event, struct stream_clock *prerequisites);
unsigned streams_lane(stream_mark mark);
void streams_clock_add(const struct streams *streams, struct stream_clock *clock, stream_mark mark,
                       const struct stream_clock *prerequisites);
bool streams_clock_has(const struct stream_clock *clock, stream_mark mark);
bool streams_have_finished(const struct streams *streams, const struct stream_clock *clock);
void streams_finish(struct streams *streams, stream_mark mark);

#endif
