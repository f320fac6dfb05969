/* Users' text as HTML. It is inert both between tags and in a quoted attribute, and very long text is cut. */
#ifndef PTRGUARD_CLI_HTML_MARKUP_H
#define PTRGUARD_CLI_HTML_MARKUP_H

#include "src/base/place.h"

#include <stdio.h>

/* Each accepts a null string. */
void markup_text(FILE *out, const char *string);
void markup_clipped(FILE *out, const char *string, size_t most_characters);
/* `code` in backquotes becomes an element, and a newline a line break. Not for attributes. */
void markup_prose(FILE *out, const char *string);

/* Text between two pieces of trusted HTML. */
void markup_between(FILE *out, const char *before, const char *string, const char *after);
/* "seabed.cu:25", else the function, else the module and offset; or nothing. */
void markup_place(FILE *out, const struct place *place);
/* "1 launch", "2 launches". */
void markup_count(FILE *out, uint64_t count, const char *one, const char *many);

#endif
