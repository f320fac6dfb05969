#include "preload/catch/pools/pools.h"

#include "include/ptrguard.h"
#include "preload/catch/pools/cupy.h"
#include "preload/catch/pools/pytorch.h"
#include "preload/core_step.h"
#include "src/base/frequency.h"
#include "src/model/pool_blocks.h"
#include "src/rules/pooled.h"
#include "src/site/python/code.h"

#include <pthread.h>

struct mark {
    int kind;
    uintptr_t address;
    size_t size;
};

static bool is_started;

static void forget_all(void *unused) {
    (void)unused;
    pool_blocks_forget(0, SIZE_MAX);
}

static void start_child(void) {
    pool_log_reset();
    if (pool_log_is_used())
        core_step_run(forget_all, NULL);
}

void pools_start(void) {
    is_started = true;
    pthread_atfork(NULL, NULL, start_child);
}

void pools_watch(const struct cuda_module *module) {
    if (is_started && module->pool == FRAMEWORK_PYTORCH)
        pytorch_watch(module);
    else if (is_started && module->pool == FRAMEWORK_CUPY)
        cupy_watch(module);
}

static void catch_up(void *has_run) {
    pool_blocks_catch_up();
    *(bool *)has_run = true;
}

/* No step runs once watching has ended. */
RARE static bool empty_log(void) {
    bool has_run = false;
    core_step_run(catch_up, &has_run);
    return has_run;
}

/* Walking out through a framework's frames costs more than all else here. While none of its blocks meets the user's
 * code, a line is kept only if it is the innermost. */
static struct python_line line_now(void) {
    if (!pool_log_is_neglected())
        return python_line_now();
    const struct python_frame *frame = interpreter_innermost_frame();
    struct code_view view;
    code_id code = 0;
    bool is_users = frame && interpreter_code(frame, &view) && code_identify(&view, &code) == AUTHOR_USER && code;
    return is_users ? (struct python_line){code, interpreter_instruction(frame)} : (struct python_line){0};
}

COMMON void pools_note_taken(enum pool_owner owner, uintptr_t start, size_t size) {
    if (!start || !size)
        return;
    struct python_line at = line_now();
    while (!pool_log_taken(owner, start, size, at) && empty_log()) {
    }
}

COMMON void pools_note_returned(uintptr_t start) {
    struct python_line at = line_now();
    while (!pool_log_returned(start, at) && empty_log()) {
    }
    /* A step ends the shortcut by which a call that used the block would be repeated unchecked. */
    if (pool_log_take_reliance() && !core_step_thread()->inside) {
        core_step_begin_brief();
        core_step_end_brief();
    }
}

static void give_notice(void *context) {
    const char *const *words = context;
    report_notice("%s's allocator cannot be followed, since %s. Its blocks are checked only against the CUDA "
                  "allocations that hold them",
                  words[0], words[1]);
}

void pools_note_unhooked(const char *framework, const char *why) {
    core_step_run(give_notice, (const char *[]){framework, why});
}

static void mark_taken(const struct mark *mark) {
    if (mark->address && mark->size && !pool_blocks_take(mark->address, mark->size, stack_capture()))
        report_notice("the block that is marked as taken in %s lies inside no one CUDA allocation, and is not followed",
                      stack_phrase(stack_capture()));
}

static void mark_returned(const struct mark *mark) {
    pool_blocks_catch_up();
    const struct allocation *block = pool_block_at(mark->address);
    if (!block || block->start != mark->address || block->is_frameworks)
        return;
    if (block->freed_by)
        pooled_report_double_return(block, stack_capture());
    else
        pool_blocks_return(mark->address, 1, stack_capture());
}

static void apply_mark(void *context) {
    const struct mark *mark = context;
    switch (mark->kind) {
    case PTRGUARD_MARK_TAKEN: mark_taken(mark); break;
    case PTRGUARD_MARK_RETURNED: mark_returned(mark); break;
    case PTRGUARD_MARK_RANGE_RETURNED: pool_blocks_return(mark->address, mark->size, stack_capture()); break;
    case PTRGUARD_MARK_RANGE_FORGOTTEN: pool_blocks_forget(mark->address, mark->size); break;
    default: break;
    }
}

void pools_mark(int kind, uintptr_t address, size_t size) {
    if (is_started)
        core_step_run(apply_mark, &(struct mark){kind, address, size});
}
