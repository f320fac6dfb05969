/* Where libptrguard.so is. */
#ifndef PTRGUARD_CLI_RUN_LIBRARY_H
#define PTRGUARD_CLI_RUN_LIBRARY_H

#define LIBRARY_NAME "libptrguard.so"

/* The interned, absolute path of the copy that was built or installed with this command; null if it is not there. */
const char *library_find(void);

#endif
