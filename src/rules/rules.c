#include "src/rules/rules.h"

#include "src/rules/clobber.h"
#include "src/rules/contents/early_input.h"
#include "src/rules/contents/memset_value.h"
#include "src/rules/contents/not_fetched.h"
#include "src/rules/contents/overlap.h"
#include "src/rules/contents/short_write.h"
#include "src/rules/contents/texture_format.h"
#include "src/rules/contents/type_mismatch.h"
#include "src/rules/contents/unwritten.h"
#include "src/rules/contents/wiped_output.h"
#include "src/rules/elements.h"
#include "src/rules/failed_allocation.h"
#include "src/rules/gpu_failure.h"
#include "src/rules/graph_launch.h"
#include "src/rules/handled.h"
#include "src/rules/host/data_guard.h"
#include "src/rules/host/file_io.h"
#include "src/rules/host/freed_block.h"
#include "src/rules/host/graph_buffer.h"
#include "src/rules/host/member_pointer.h"
#include "src/rules/host/still_registered.h"
#include "src/rules/host/unset_variable.h"
#include "src/rules/host/wrong_device.h"
#include "src/rules/host_fault.h"
#include "src/rules/kernel_failure.h"
#include "src/rules/launch.h"
#include "src/rules/leak.h"
#include "src/rules/left_out.h"
#include "src/rules/library/operands.h"
#include "src/rules/order/missing_sync.h"
#include "src/rules/order/stream_order.h"
#include "src/rules/overflow.h"
#include "src/rules/overwrite.h"
#include "src/rules/pitch.h"
#include "src/rules/pooled.h"
#include "src/rules/refused_launch.h"
#include "src/rules/release.h"
#include "src/rules/root_cause.h"
#include "src/rules/round_trip.h"
#include "src/rules/sides.h"
#include "src/rules/sizeof_pointer.h"
#include "src/rules/sizes/overrun.h"
#include "src/rules/sizes/size_overflow.h"
#include "src/rules/skipped.h"
#include "src/rules/slot.h"
#include "src/rules/unreadable_code.h"

enum { MOST_HOOKS = 32 };

/* One mistake gives one finding, so most hooks stand aside once an earlier one has explained the call. */
enum condition { ALWAYS, IF_UNEXPLAINED };

struct hook {
    void (*run)(struct call_context *context);
    enum condition condition;
};

static void explain_overrun(struct call_context *context) {
    if (!context->overrun)
        return;
    rules_run(ON_OVERRUN, context);
    context->size_finding = context->finding;
}

/* clang-format off */
static const struct hook hooks[MOMENT_COUNT][MOST_HOOKS] = {
    [BEFORE_ANY_CALL] = {
        {handled_note_call, ALWAYS},
        {file_io_note_call, ALWAYS},
        {still_registered_note_call, ALWAYS},
        {graph_buffer_note_call, ALWAYS},
        {unset_variable_note_call, ALWAYS},
        {memset_value_check_empty, ALWAYS},
        {missing_sync_check_sources, ALWAYS},
        {stream_order_note_event, ALWAYS},
    },
    [BEFORE_ALLOCATE] = {
        {skipped_note_site, ALWAYS},
        {slot_check, IF_UNEXPLAINED},
        {sizeof_pointer_check, IF_UNEXPLAINED},
        {size_overflow_check, IF_UNEXPLAINED},
        {clobber_check, IF_UNEXPLAINED},
        {elements_check, IF_UNEXPLAINED},
    },
    [BEFORE_TRANSFER] = {
        {skipped_note_site, ALWAYS},
        {left_out_note_transfer, ALWAYS},
        {freed_block_check, IF_UNEXPLAINED},
        {sides_check, IF_UNEXPLAINED},
        {sizeof_pointer_check, IF_UNEXPLAINED},
        {size_overflow_check, IF_UNEXPLAINED},
        {pitch_check, IF_UNEXPLAINED},
        {pooled_check_transfer, IF_UNEXPLAINED},
        {overflow_check, IF_UNEXPLAINED},
        {explain_overrun, IF_UNEXPLAINED},
        {member_pointer_check, IF_UNEXPLAINED},
        {elements_check, IF_UNEXPLAINED},
        {overlap_check, IF_UNEXPLAINED},
        {memset_value_check, IF_UNEXPLAINED},
        {type_mismatch_note_transfer, ALWAYS},
        {short_write_note, ALWAYS},
        {unwritten_note_transfer, ALWAYS},
        {not_fetched_note_transfer, ALWAYS},
        {wiped_output_note_transfer, ALWAYS},
        {early_input_note_transfer, ALWAYS},
        {overwrite_note_copy, ALWAYS},
        {round_trip_note_copy, ALWAYS},
        {clobber_note_transfer, ALWAYS},
        {root_cause_note_transfer, ALWAYS},
    },
    [ON_OVERRUN] = {
        {pitch_explain_overrun, IF_UNEXPLAINED},
        {overflow_follow_earlier, IF_UNEXPLAINED},
        {sizeof_pointer_explain_overrun, IF_UNEXPLAINED},
        {elements_explain_overrun, IF_UNEXPLAINED},
        {overflow_report, IF_UNEXPLAINED},
    },
    [BEFORE_FREE] = {
        {release_check, IF_UNEXPLAINED},
        {stream_order_check, IF_UNEXPLAINED},
    },
    [BEFORE_LAUNCH] = {
        {pooled_check_launch, IF_UNEXPLAINED},
        {operands_check, IF_UNEXPLAINED},
        {launch_check, IF_UNEXPLAINED},
        {overrun_check, IF_UNEXPLAINED},
        {data_guard_check, ALWAYS},
        {unset_variable_check, ALWAYS},
        {wrong_device_check, IF_UNEXPLAINED},
        {stream_order_check, IF_UNEXPLAINED},
        {gpu_failure_note_launch, ALWAYS},
        {overwrite_note_launch, ALWAYS},
        {left_out_note_launch, ALWAYS},
        {type_mismatch_note_launch, ALWAYS},
        {texture_format_check, IF_UNEXPLAINED},
        {unwritten_note_launch, ALWAYS},
        {not_fetched_note_launch, ALWAYS},
        {wiped_output_note_launch, ALWAYS},
        {early_input_note_launch, ALWAYS},
        {refused_launch_note_launch, ALWAYS},
    },
    [BEFORE_REPEATED_LAUNCH] = {
        {pooled_check_launch, IF_UNEXPLAINED},
        {wrong_device_check, IF_UNEXPLAINED},
        {stream_order_check, IF_UNEXPLAINED},
        {unwritten_note_launch, ALWAYS},
        {refused_launch_note_launch, ALWAYS},
    },
    [BEFORE_GRAPH_LAUNCH] = {
        {graph_launch_check, IF_UNEXPLAINED},
        {graph_buffer_check, ALWAYS},
        {data_guard_check, ALWAYS},
        {stream_order_check_graph, IF_UNEXPLAINED},
        {gpu_failure_note_launch, ALWAYS},
        {overwrite_note_launch, ALWAYS},
        {left_out_note_launch, ALWAYS},
        {type_mismatch_note_launch, ALWAYS},
        {unwritten_note_launch, ALWAYS},
        {not_fetched_note_launch, ALWAYS},
        {wiped_output_note_launch, ALWAYS},
        {early_input_note_launch, ALWAYS},
    },
    [BEFORE_EVENT_RECORD] = {
        {overwrite_note_timing, ALWAYS},
        {unwritten_note_timing, ALWAYS},
        {not_fetched_note_timing, ALWAYS},
    },
    [AFTER_PAST_JOIN] = {
        {stream_order_note_event, ALWAYS},
    },
    [ON_LIBC_FREE] = {
        {release_check_libc, IF_UNEXPLAINED},
        {still_registered_check_free, ALWAYS},
        {graph_buffer_note_free, ALWAYS},
    },
    [ON_HOST_FAULT] = {
        {slot_explain_crash, ALWAYS},
        {host_fault_check, IF_UNEXPLAINED},
    },
    [ON_HOST_TRAP] = {
        {missing_sync_check_access, ALWAYS},
    },
    [ON_KERNEL_FAULT] = {
        {pooled_check_fault, ALWAYS},
        {kernel_failure_check, IF_UNEXPLAINED},
    },
    [AFTER_ALLOCATE] = {
        {root_cause_note_allocation, ALWAYS},
        {clobber_note_allocation, ALWAYS},
        {failed_allocation_note_success, ALWAYS},
        {still_registered_note_allocation, ALWAYS},
    },
    [AFTER_SUCCESS] = {
        {gpu_failure_note_success, ALWAYS},
        {unreadable_code_check_signature, ALWAYS},
        {handled_note_success, ALWAYS},
        {refused_launch_note_success, ALWAYS},
        {wrong_device_note_success, ALWAYS},
        {data_guard_note_success, ALWAYS},
        {stream_order_note_success, ALWAYS},
    },
    [AFTER_FAILURE] = {
        {gpu_failure_check, ALWAYS},
        {sides_explain_refusal, IF_UNEXPLAINED},
        {release_explain_refusal, IF_UNEXPLAINED},
        {failed_allocation_note, IF_UNEXPLAINED},
        {handled_note_failure, ALWAYS},
        {refused_launch_note_failure, ALWAYS},
    },
    [AT_END] = {
        {handled_finish, ALWAYS},
        {file_io_finish, ALWAYS},
        {left_out_finish, ALWAYS},
        {unwritten_finish, ALWAYS},
        {early_input_finish, ALWAYS},
        {refused_launch_finish, ALWAYS},
    },
    [AT_EXIT] = {
        {clobber_finish, ALWAYS},
        {overwrite_finish, ALWAYS},
        {wiped_output_finish, ALWAYS},
        {not_fetched_finish, ALWAYS},
        {leak_finish, ALWAYS},
    },
};
/* clang-format on */

/* Inlined and unrolled, a row of the table becomes direct calls, most of them inlined down to one test. */
__attribute__((always_inline)) static inline void run_row(const struct hook *row, struct call_context *context) {
#pragma GCC unroll MOST_HOOKS
    for (size_t i = 0; i < MOST_HOOKS; i++)
        if (row[i].run && (row[i].condition == ALWAYS || !context->finding))
            row[i].run(context);
}

void rules_run(enum moment moment, struct call_context *context) {
    switch (moment) { /* the moments of common calls each get code of their own */
    case BEFORE_ANY_CALL: run_row(hooks[BEFORE_ANY_CALL], context); break;
    case BEFORE_ALLOCATE: run_row(hooks[BEFORE_ALLOCATE], context); break;
    case BEFORE_TRANSFER: run_row(hooks[BEFORE_TRANSFER], context); break;
    case BEFORE_FREE: run_row(hooks[BEFORE_FREE], context); break;
    case BEFORE_LAUNCH: run_row(hooks[BEFORE_LAUNCH], context); break;
    case BEFORE_REPEATED_LAUNCH: run_row(hooks[BEFORE_REPEATED_LAUNCH], context); break;
    case AFTER_ALLOCATE: run_row(hooks[AFTER_ALLOCATE], context); break;
    case AFTER_SUCCESS: run_row(hooks[AFTER_SUCCESS], context); break;
    case BEFORE_EVENT_RECORD: run_row(hooks[BEFORE_EVENT_RECORD], context); break;
    case AFTER_PAST_JOIN: run_row(hooks[AFTER_PAST_JOIN], context); break;
    default: run_row(hooks[moment], context); break;
    }
}
