/* The "outcome" records of `ptrguard run`: how a command ended, its label, and which runs it started. */
#include "src/cli/report/fields.h"
#include "src/cli/report/index.h"

#include <string.h>

static const char *describe_ending(const json_t *record) {
    int signal_number = field_int(record, "signal", 0);
    int status = field_int(record, "status", 0);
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
        .runs = json_incref(json_object_get(record, "runs")),
        .skipped = field_int(record, "status", 0) == STATUS_SKIPPED,
        .timed_out = field_flag(record, "timed_out"),
    };
    return RECORD_USED;
}

void outcomes_link(struct collection_index *index) {
    for (size_t i = 0; i < index->outcome_count; i++) {
        struct outcome_entry *outcome = &index->outcomes[i];
        for (size_t j = 0; j < json_array_size(outcome->runs); j++) {
            const char *id = json_string_value(json_array_get(outcome->runs, j));
            id = id ? text_intern(id) : NULL;
            struct run_entry *entry = NULL;
            HASH_FIND_PTR(index->runs, &id, entry);
            if (entry && outcome->label)
                entry->run.label = outcome->label;
            outcome->has_runs |= entry != NULL;
        }
    }
}
