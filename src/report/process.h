/* What a run record says about the process. */
#ifndef PTRGUARD_REPORT_PROCESS_H
#define PTRGUARD_REPORT_PROCESS_H

#include "src/base/text.h"

#include <sys/utsname.h>
#include <time.h>

enum { PROCESS_RUN_ID_SIZE = 17, PROCESS_MOST_COMMAND_BYTES = 65536 };

struct process {
    struct text command; /* the arguments, each ended by a zero byte; a longer one than the limit is cut short */
    struct utsname system;
    struct timespec start;
    const char *directory; /* may be null */
    const char *label;     /* null or empty for none */
    const char *session;   /* the same */
    int pid;
    int rank; /* that a launcher such as mpirun gave it, else -1 */
};

/* Leaves `directory`, `label` and `session` null. The caller releases `command`. */
void process_describe(struct process *out);

/* Sixteen random hexadecimal digits. Does not disturb the program's own random numbers. */
void process_new_run_id(char out[PROCESS_RUN_ID_SIZE]);

#endif
