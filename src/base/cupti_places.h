/* Where CUPTI may be installed, so that the library and `ptrguard doctor` look in the same places. */
#ifndef PTRGUARD_BASE_CUPTI_PLACES_H
#define PTRGUARD_BASE_CUPTI_PLACES_H

#include <stdbool.h>

/* Offers each name for dlopen, best first, until `accept` returns true. `configured` is the build's own folder. */
void cupti_places_each(const char *configured, bool (*accept)(const char *path, void *context), void *context);

#endif
