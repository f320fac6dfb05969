/* How order.c keeps in_flight.h up to date. For src/model alone. */
#ifndef PTRGUARD_MODEL_IN_FLIGHT_WRITE_H
#define PTRGUARD_MODEL_IN_FLIGHT_WRITE_H

#include "src/model/in_flight.h"

/* Of a call that has a mark. */
void in_flight_add(struct call_facts *facts, const struct work *work);
/* A copy or fill is about to write to the block. */
void in_flight_drop_samples(uint32_t serial);
/* Whether a trap would show the host reading any of these bytes. */
bool in_flight_traps_reads(const struct shared_write *write);
/* Whether one would show it reading a managed variable that this work writes. */
bool in_flight_traps_variable(stream_mark mark);
/* Whether a trap on something as small as a flag has been lifted, so that a poll may have gone unseen. */
bool in_flight_may_have_been_polled(void);
/* Forgets what may be complete, and sets the traps of the rest. */
void in_flight_review(void);

#endif
