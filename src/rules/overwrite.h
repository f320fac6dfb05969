/* results-overwritten, by an upload where a download was meant. Every part of such a copy is valid, so it is judged at
 * exit, by the kernel's output never having been read and the uploaded bytes never having been used. A benchmark's
 * timed upload and the wiping of a secret look just the same, so it is never proved. */
#ifndef PTRGUARD_RULES_OVERWRITE_H
#define PTRGUARD_RULES_OVERWRITE_H

#include "src/rules/context.h"

void overwrite_note_launch(struct call_context *context);
void overwrite_note_copy(struct call_context *context);
/* An event is recorded, as when uploads are being timed. */
void overwrite_note_timing(struct call_context *context);
void overwrite_finish(struct call_context *context);

/* Whether the block holds results of the last launch that nothing has read. An input that merely could have been
 * written counts only until some result is fetched. */
bool overwrite_awaits_download(const struct allocation *block);

#endif
