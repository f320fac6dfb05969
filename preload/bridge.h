/* What passes between libptrguard.so (the front), which every preloaded process carries, and the core, which the
 * front opens in a process that uses CUDA. */
#ifndef PTRGUARD_PRELOAD_BRIDGE_H
#define PTRGUARD_PRELOAD_BRIDGE_H

#include "src/base/refused_io.h"
#include "src/model/heap_map.h"

#include <link.h>
#include <signal.h>

struct call_words;

struct thread_state {
    /* Set while ptrguard's own code runs on this thread: its heap blocks are not recorded, and hooks stand aside. */
    volatile bool inside;
    void *core; /* the core's own, null at first */
};

struct front {
    struct thread_state *(*thread)(void);
    bool (*heap_find)(uintptr_t address, struct heap_block *out);
    bool (*heap_each)(bool (*visit)(const struct heap_block *block, void *context), void *context);
    /* Whether the allocator bears out that these bytes run past the end of their block. Slow. */
    bool (*heap_is_overrun)(uintptr_t address, size_t extent);
    /* These four are as in src/model/world.h. */
    bool (*heap_find_freed)(uintptr_t address, struct heap_block *out);
    bool (*heap_is_still_free)(const struct heap_block *block);
    bool (*heap_sees_all)(size_t size);
    void (*heap_watch)(uintptr_t start);
    /* False when another tool has set CUDA_INJECTION64_PATH, so the driver will not call us. */
    bool (*owns_injection)(void);
    /* Whether a fault of the calling thread would come to `trapped`. Makes system calls. */
    bool (*catches_faults)(void);
    /* Flushes stdio and exits, without running `finish` again. Does not return. */
    void (*exit_now)(int status);
};

enum framework_pool { FRAMEWORK_NONE, FRAMEWORK_PYTORCH, FRAMEWORK_CUPY };

/* A module in memory that holds device code, a copy of the CUDA runtime, the driver, or a framework's allocator. */
struct cuda_module {
    const char *path; /* one that can be opened, for the executable too */
    uintptr_t bias;
    const struct dl_phdr_info *loaded; /* good during the call that passes it */
    bool has_device_code;
    bool has_runtime; /* a static copy, stripped or not, or libcudart itself */
    enum framework_pool pool;
    /* These two are told of only under cpu=1. */
    bool is_driver;   /* NVIDIA's, not the stand-in's */
    bool is_compiler; /* NVRTC or nvJitLink */
};

/* What a system call is given: `size` bytes, `size` iovecs, or a msghdr. */
enum io_form { IO_BYTES, IO_VECTOR, IO_MESSAGE };

struct core {
    /* Once for each such module, before its constructors run. Again if it is unloaded and loaded anew. */
    void (*cuda_module_loaded)(const struct cuda_module *module);
    /* Some module was loaded or unloaded. Only sets a flag. */
    void (*modules_changed)(void);
    void (*driver_started)(void);

    /* A wrapped runtime call. Runs it through `real` or the stand-in device, and returns what that returned. */
    uintptr_t (*call)(unsigned row, bool is_cuda_12, void *real, const struct call_words *words);
    /* What the stand-in's libcuda.so.1 runs for one of its names. Null unless kernels run on the CPU. */
    void *(*driver_function)(const char *name);

    /* A mark of ptrguard.h. */
    void (*mark)(int kind, uintptr_t address, size_t size);

    /* free() or realloc() is about to be given something that is not a recorded heap block; or a watched one goes. */
    void (*block_freed)(uintptr_t address, bool is_watched);
    void (*io_refused)(const struct refused_io *io);

    /* Whether a SIGSEGV is of a page that is trapped while it is in flight. It can then be used, and is tried again. */
    bool (*trapped)(const siginfo_t *info, void *context);
    /* A system call is about to read or write these bytes, and would fail on such a page. */
    void (*system_call)(uintptr_t buffer, size_t size, enum io_form form, bool fills_buffer);
    /* The program is about to block or ignore SIGSEGV. Safe in a signal handler. */
    void (*may_miss_faults)(void);
    /* Next on SIGSEGV or SIGBUS. Does not return if the fault is ptrguard's own and can be recovered from. */
    void (*recover)(void);
    /* Reports the fault if it is a CUDA mistake. `is_fatal` says that the program has no handler of its own. */
    void (*fault)(const siginfo_t *info, void *context, bool is_fatal);
    /* Records the fault without malloc or locks, for when `fault` or `finish` cannot complete. */
    void (*fault_fallback)(int signal_number, const siginfo_t *info);

    /* A test runner's plug-in says that a test is over. */
    void (*test_ends)(void);

    /* Ends the run, and returns the status to exit with. `signal_number` is that of a fatal signal, else 0. */
    int (*finish)(int status, int signal_number);
    /* Ends it without malloc or locks, for a fatal signal that was sent to the process and may strike anywhere. */
    void (*terminated)(int signal_number);
};

/* The core's only export. Returns null if it was built for another version of the front. */
typedef const struct core *core_open_function(const struct front *front, const char *version);
#define CORE_OPEN_SYMBOL "ptrguard_core_open"

/* The front's export by which the stand-in's libcuda.so.1 reaches `driver_function`. */
#define FRONT_DRIVER_SYMBOL "ptrguard_driver_function"

#endif
