/* The records of one `ptrguard run`, picked out of report files that may also hold those of others. */
#ifndef PTRGUARD_CLI_RUN_SESSION_H
#define PTRGUARD_CLI_RUN_SESSION_H

#include "src/cli/outcome.h"
#include "src/cli/report/collection.h"
#include "src/cli/run/flags.h"

struct session {
    struct collection collection;
    bool is_one_process; /* its only run is the very program that was started, whose text nothing can have hidden */
    bool is_intact;      /* every report could be read, and the outcome written */
};

/* Reads the session's records and appends its outcome to the report. The caller releases the finished collection. */
void session_close(struct session *out, const struct run_request *request, const struct outcome *outcome,
                   struct text *messages);

/* The file that `pattern` names for this process. A variable that only its children have reads as "run". Interned. */
const char *session_own_path(const char *pattern);

#endif
