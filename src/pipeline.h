/* Takes each event one way through: the site and the model say what the call is, the rules judge it, and the model
 * records it. This is all that preload/ calls to have something checked. Not thread-safe. */
#ifndef PTRGUARD_PIPELINE_H
#define PTRGUARD_PIPELINE_H

#include "src/model/kernel_fault.h"
#include "src/rules/context.h"
#include "src/rules/host_fault.h"

struct pipeline_call {
    struct call_context context;
    struct call_facts facts;
};

void pipeline_configure(const struct options *options);

/* A launch's `facts.kernel` is the caller's to set, before pipeline_before. `event` must outlive the call. */
void pipeline_start(struct pipeline_call *call, const struct event *event);
void pipeline_before(struct pipeline_call *call);
/* False if pipeline_after has nothing to do when the call succeeds, as for the commonest calls. Needs no lock. */
bool pipeline_awaits_result(const struct pipeline_call *call);
void pipeline_after(struct pipeline_call *call);

/* A record of an event or a wait for one, which some thread has made since the last call here. */
void pipeline_past_join(const struct event *event);

/* Libraries may have launched any kernels, on any streams, since the last call here. */
void pipeline_unseen_launches(void);

/* Takes one copy of a batch through pipeline_before or pipeline_after, on behalf of the whole call. */
void pipeline_before_item(struct pipeline_call *batch, const struct event *item);
void pipeline_after_item(struct pipeline_call *batch, const struct event *item);

/* The C library's free, or delete, is about to be given an address that is no heap block; or a watched block goes. */
void pipeline_libc_free(uintptr_t address);
void pipeline_host_fault(const struct host_fault *fault);
void pipeline_host_trap(const struct host_fault *fault);
void pipeline_kernel_fault(const struct kernel_fault *fault);

/* The checks that can be made only at the end. */
void pipeline_finish(int status, bool has_crashed);

#endif
