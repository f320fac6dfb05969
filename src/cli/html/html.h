/* The report as one self-contained HTML page, which needs no script, binary or source file. */
#ifndef PTRGUARD_CLI_HTML_HTML_H
#define PTRGUARD_CLI_HTML_HTML_H

#include "src/cli/report/collection.h"

#include <stdio.h>

/* The caller checks the stream for errors. */
void html_write(FILE *stream, const struct collection *collection);

#endif
