/* host-deref-device for a read or write that failed because its buffer is device memory. A program may do that on
 * purpose, to test an address or before it falls back to a copy, so a system call whose result it may have looked at is
 * held until its next steps tell. */
#ifndef PTRGUARD_RULES_HOST_FILE_IO_H
#define PTRGUARD_RULES_HOST_FILE_IO_H

#include "src/base/refused_io.h"
#include "src/rules/context.h"

void file_io_check(struct call_context *context, const struct refused_io *io);

void file_io_note_call(struct call_context *context);
void file_io_finish(struct call_context *context);

#endif
