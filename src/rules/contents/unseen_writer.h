/* Whether device memory may have been written by something that makes no CUDA call, or none that is seen. */
#ifndef PTRGUARD_RULES_CONTENTS_UNSEEN_WRITER_H
#define PTRGUARD_RULES_CONTENTS_UNSEEN_WRITER_H

#include "src/base/frequency.h"

/* What that may be, in words; else null. It walks the loaded modules, so it is for findings. */
RARE const char *unseen_writer(void);

#endif
