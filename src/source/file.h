/* The watched program's source files. Nothing under src/source is thread-safe. */
#ifndef PTRGUARD_SOURCE_FILE_H
#define PTRGUARD_SOURCE_FILE_H

#include "src/base/place.h"

/* The text of `line` of the place's file, without its line ending, valid for good; null if there is none.
 * A file that has moved is looked for beside the module and in the working directory. */
const char *source_line(const struct place *place, int line);

#endif
