/* The "outcome" records of `ptrguard run`, which src/cli/outcome.h describes. */
#include "src/cli/report/fields.h"
#include "src/cli/report/index.h"

#include <string.h>

static const char *describe_ending(const json_t *record) {
    int signal_number = field_int(record, "signal", 0);
    int status = field_int(record, "status", 0);
    const char *message = field_string_or(record, "message", NULL);
    if (message)
        return message;
    if (field_flag(record, "timed_out"))
        return "timed out";
    if (signal_number)
        return text_intern_printf("killed by signal %d (%s)", signal_number, strsignal(signal_number));
    return status ? text_intern_printf("exited with status %d", status) : NULL;
}

enum record_result outcomes_read(struct collection_index *index, const json_t *record) {
    *ARRAY_APPEND(index->outcomes, index->outcome_count) = (struct outcome_entry){
        .label = field_string_or(record, "label", NULL),
        .command = field_command(record, "command"),
        .executable = field_executable(record),
        .ending = describe_ending(record),
        .session = field_string(record, "session"),
        .skipped = field_int(record, "status", 0) == STATUS_SKIPPED,
        .timed_out = field_flag(record, "timed_out"),
    };
    return RECORD_USED;
}

static int compare_sessions(const void *left, const void *right) {
    uintptr_t a = (uintptr_t) * (const char *const *)left;
    uintptr_t b = (uintptr_t) * (const char *const *)right;
    return (a > b) - (a < b);
}

void outcomes_link(struct collection_index *index) {
    const char **sessions = alloc_zeroed(HASH_COUNT(index->runs), sizeof *sessions);
    size_t count = 0;
    for (const struct run_entry *entry = index->runs; entry; entry = entry->hh.next)
        if (entry->session)
            sessions[count++] = entry->session;
    qsort(sessions, count, sizeof *sessions, compare_sessions);
    for (size_t i = 0; i < index->outcome_count; i++) {
        struct outcome_entry *outcome = &index->outcomes[i];
        outcome->has_runs = bsearch(&outcome->session, sessions, count, sizeof *sessions, compare_sessions) != NULL;
    }
    free(sessions);
}
