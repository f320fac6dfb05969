/* missing-sync: the host reads, writes or frees memory that work uses, while that work is surely not waited for. */
#ifndef PTRGUARD_RULES_ORDER_MISSING_SYNC_H
#define PTRGUARD_RULES_ORDER_MISSING_SYNC_H

#include "src/rules/context.h"
#include "src/rules/order/history.h"

/* Before any call: whether the source of a pending upload has changed since the last. */
void missing_sync_check_sources(struct call_context *context);
/* The context's `fault` has sprung a trap. It has no signal context if the access is a system call's. */
void missing_sync_check_access(struct call_context *context);
/* The context's call frees a block from a pool, with no wait. */
RARE void missing_sync_report_free(struct call_context *context, const struct queued_touch *pending);
/* The host is freeing the block that this registration lies in. True if pending work uses it, which is reported. */
bool missing_sync_check_registered(struct call_context *context, const struct allocation *registered);

#endif
