/* What becomes of a kernel's fault: the likeliest suspect since the last good synchronisation is blamed, or it is a
 * gap. */
#ifndef PTRGUARD_RULES_GPU_FAILURE_H
#define PTRGUARD_RULES_GPU_FAILURE_H

#include "src/rules/accusation.h"

void gpu_failure_note_launch(struct check *check);
/* A higher `likelihood` wins. The accusation must stay valid for good. */
void gpu_failure_suspect(const struct accusation *accusation, unsigned likelihood, uintptr_t stream);
/* A fault of this launch would follow from a finding already made. */
void gpu_failure_expect(finding_id finding, uintptr_t stream);

/* After every call. */
void gpu_failure_check(struct check *check);

/* After a fault, or with no GPU, every call fails and pointers stay unset, so nothing more can be judged. */
bool gpu_failure_has_ended_run(void);

#endif
