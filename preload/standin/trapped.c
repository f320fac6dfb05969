#include "preload/standin/trapped.h"

#include "preload/catch/watch.h"
#include "preload/core_step.h"
#include "src/base/peek.h"
#include "src/base/traps.h"
#include "src/pipeline.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <ucontext.h>

enum { PAGE_FAULT_WAS_WRITE = 2 };

static void check(void *fault) {
    pipeline_host_trap(fault);
}

/* Inside a CUDA call the access is the stand-in's own, or ptrguard's. */
static void check_if_programs(struct host_fault *fault) {
    if (!watch_current_call())
        core_step_run(check, fault);
}

bool trapped_fault(const siginfo_t *info, void *context) {
    const ucontext_t *registers = context;
    uintptr_t address = (uintptr_t)info->si_addr;
    bool is_write = registers->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WAS_WRITE;
    enum trap_answer answer = traps_take_fault(address);
    if (answer == TRAP_SPRUNG)
        check_if_programs(&(struct host_fault){.address = address, .is_write = is_write, .context = context});
    return answer != TRAP_NONE;
}

static void check_buffer(uintptr_t buffer, size_t size, bool fills_buffer) {
    uintptr_t first = traps_take_access(buffer, size, fills_buffer);
    if (first)
        check_if_programs(&(struct host_fault){.address = first, .is_write = fills_buffer});
}

static void check_vector(uintptr_t vector, size_t count, bool fills_buffer) {
    struct iovec piece;
    for (size_t i = 0; i < count && i < IOV_MAX && peek(vector + i * sizeof piece, &piece, sizeof piece); i++)
        check_buffer((uintptr_t)piece.iov_base, piece.iov_len, fills_buffer);
}

void trapped_system_call(uintptr_t buffer, size_t size, enum io_form form, bool fills_buffer) {
    if (!traps_are_armed())
        return;
    int saved_errno = errno;
    struct msghdr message;
    if (form == IO_BYTES)
        check_buffer(buffer, size, fills_buffer);
    else if (form == IO_VECTOR)
        check_vector(buffer, size, fills_buffer);
    else if (peek(buffer, &message, sizeof message))
        check_vector((uintptr_t)message.msg_iov, message.msg_iovlen, fills_buffer);
    errno = saved_errno;
}
