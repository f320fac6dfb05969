/* uthash and utlist, with ptrguard's answer to running out of memory. */
#ifndef PTRGUARD_BASE_HASH_H
#define PTRGUARD_BASE_HASH_H

#include "src/base/alloc.h"

#define uthash_fatal(message) alloc_failed()
#include <uthash.h>
#include <utlist.h>

#endif
