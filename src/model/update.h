/* The only way in which the model changes. The pipeline takes each call through these three, and runs the rules after
 * the first and after the last. Not thread-safe. */
#ifndef PTRGUARD_MODEL_UPDATE_H
#define PTRGUARD_MODEL_UPDATE_H

#include "src/model/facts.h"
#include "src/model/kernel_fault.h"

/* Fills in the facts, from the model as it stands before the call. */
void model_observe(struct call_facts *facts);
/* Records what cannot wait for the result: a freed address may go to another thread at once. */
void model_begin(struct call_facts *facts);
/* Records the result. May be left out for a call that succeeded and for which model_awaits_result is false. */
void model_end(struct call_facts *facts);
bool model_awaits_result(const struct call_facts *facts);

/* All three for a record of an event, or a wait for one, that has been made already. */
void model_note_past_join(struct call_facts *facts);

/* Kernels that were not seen may have written anything, and may have ordered any work that was queued before them. */
void model_note_unseen_launches(void);

/* The host has touched memory that is in flight. It may have been polling, so any work may now be complete. */
void model_note_host_trap(void);

/* Fills in the facts of a launch whose kernel has failed on the CPU. */
void model_observe_fault(struct call_facts *facts, const struct kernel_fault *fault);

#endif
