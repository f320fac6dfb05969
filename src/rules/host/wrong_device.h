/* wrong-device, before the launch: the kernel surely uses memory of another device, and the device itself says that the
 * kernel's has no access. With one device this is a single test. With more, a site's launches are asked about at first,
 * whenever one is on a device that is new to the site, and otherwise ever more rarely. */
#ifndef PTRGUARD_RULES_HOST_WRONG_DEVICE_H
#define PTRGUARD_RULES_HOST_WRONG_DEVICE_H

#include "src/rules/context.h"

void wrong_device_note_success(struct call_context *context);
void wrong_device_check(struct call_context *context);

/* Access may be granted between a capture and the graph's launch, so a node is judged then. */
void wrong_device_check_node(struct call_context *context, stack_id graph_launch);

#endif
