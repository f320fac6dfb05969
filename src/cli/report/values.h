/* Builds and writes Jansson values from text that may hold any bytes. */
#ifndef PTRGUARD_CLI_REPORT_VALUES_H
#define PTRGUARD_CLI_REPORT_VALUES_H

#include "src/base/text.h"

#include <jansson.h>

/* Appends `string` with U+FFFD for each byte of invalid UTF-8. */
void value_repair_utf8(struct text *out, const char *string);

/* Null for null, which json_pack's "o*" leaves out. */
json_t *value_string(const char *string);
/* The same, and releases the text. */
json_t *value_from_text(struct text *text);

/* Writes `value` on one line, in ASCII so that it is inert on a terminal too, and releases it. */
void value_write(FILE *stream, json_t *value);
/* The same for element `index` of an array whose brackets the caller writes, so that a long one is never held whole. */
void value_write_element(FILE *stream, size_t index, json_t *value);

#endif
