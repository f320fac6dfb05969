#include "src/device/queue.h"

#include "src/base/bits.h"
#include "src/base/own_thread.h"
#include "src/base/traps.h"
#include "src/device/devices.h"
#include "src/device/execution.h"
#include "src/device/limits.h"
#include "src/device/lock.h"
#include "src/device/output.h"
#include "src/device/progress.h"
#include "src/device/result.h"
#include "src/device/stream.h"

/* A job is left to the program's threads for DELAY, and while they go on giving work, for up to LONGEST_DELAY. */
#define DELAY MILLISECOND
#define LONGEST_DELAY (20 * MILLISECOND)
/* A running job hides the host's accesses from the traps, so while they are armed it is left for longer. */
#define DELAY_UNDER_TRAPS (100 * MILLISECOND)
/* A worker looks around at least this often, and more rarely the longer nothing changes. */
#define SHORTEST_NAP MILLISECOND
#define LONGEST_NAP (50 * MILLISECOND)
/* With no work for this long, a worker ends. */
#define PATIENCE (100 * MILLISECOND)

enum { QUIET_PER_NAP = 4, MOST_IDLE_WORKERS = 2, MOST_JOBS_IN_LANE = 1024 };

struct entry {
    stream_mark mark;
    struct stream_clock prerequisites;
    int device;
    uint64_t due; /* when a worker may take it; 0 once it is wanted */
    bool is_running;
    struct device_job job;
    struct entry *prev, *next;
};

/* Each entry waits for those before it, so only the first can be ready. */
struct lane {
    struct entry *entries;
    size_t length;
};

/* The device's jobs take turns, and so do host functions, until one has run for so long that it may be blocked. */
struct turns {
    uint64_t length;
    uint64_t last_start;
    size_t running;
};

static struct lane lanes[STREAM_LANES];
static uint64_t busy_lanes;
static struct turns device_turns = {.length = 2 * MILLISECOND}, host_turns = {.length = 100 * MILLISECOND};
static size_t waiting_jobs, staged_bytes, waiters, workers, idle_workers;
static uint64_t last_change, last_call;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER, wanted = PTHREAD_COND_INITIALIZER;
static _Thread_local bool is_worker;
/* A signal handler that interrupts a job can no more wait than a host function can. */
static _Thread_local bool is_in_job;

static struct streams *order(void) {
    static struct streams *streams;
    if (!streams) {
        streams = streams_create();
        streams_ask_for_device(streams, device_current);
    }
    return streams;
}

const struct streams *device_queue_order(void) {
    return order();
}

void device_queue_note(const struct event *event) {
    streams_note(order(), event, streams_now(order()));
}

static struct lane *lowest_lane(uint64_t bits) {
    return &lanes[__builtin_ctzll(bits)];
}

static bool calls_host(const struct entry *entry) {
    return entry->job.kind == JOB_HOST_FUNCTION;
}

static struct turns *turns_of(const struct entry *entry) {
    return calls_host(entry) ? &host_turns : &device_turns;
}

static bool is_ready(const struct entry *entry) {
    return !entry->is_running && streams_have_finished(order(), &entry->prerequisites);
}

static struct entry *older(struct entry *entry, struct entry *other) {
    return other && other->mark < entry->mark ? other : entry;
}

/* Workers are not woken for each change, only if their nap may have grown long. */
static uint64_t note_change(void) {
    uint64_t now = device_now();
    if (now - last_change > QUIET_PER_NAP * SHORTEST_NAP)
        pthread_cond_broadcast(&wanted);
    last_change = now;
    return now;
}

static size_t staged_bytes_of(const struct device_job *job) {
    const struct device_transfer *transfer = &job->transfer;
    return job->kind == JOB_TRANSFER && transfer->is_staged ? transfer->width * transfer->height * transfer->depth : 0;
}

static void finish(struct entry *entry, bool is_after_fork) {
    unsigned index = streams_lane(entry->mark);
    staged_bytes -= staged_bytes_of(&entry->job);
    device_job_close(&entry->job, is_after_fork);
    streams_finish(order(), entry->mark);
    DL_DELETE(lanes[index].entries, entry);
    if (--lanes[index].length == 0)
        busy_lanes &= ~((uint64_t)1 << index);
    free(entry);
}

static void run(struct entry *entry) {
    struct turns *turns = turns_of(entry);
    entry->is_running = true;
    waiting_jobs--;
    turns->running++;
    turns->last_start = note_change();
    device_unlock();
    is_in_job = true;
    traps_suspend();
    device_job_run(&entry->job, entry->device);
    traps_resume();
    is_in_job = false;
    device_lock();
    turns->running--;
    finish(entry, false);
    uint64_t now = note_change();
    if (waiters)
        last_call = now;
    pthread_cond_broadcast(&finished);
}

static bool is_left_to_workers(const struct entry *entry, uint64_t now) {
    const struct turns *turns = turns_of(entry);
    bool has_turn = !turns->running || now >= turns->last_start + turns->length;
    bool is_overdue = !entry->due || now >= entry->due + LONGEST_DELAY;
    if (entry->due && traps_are_armed())
        return has_turn && now >= entry->due + DELAY_UNDER_TRAPS;
    return has_turn && (is_overdue || (now >= entry->due && now >= last_call + DELAY));
}

static struct entry *next_for_worker(uint64_t now) {
    struct entry *oldest = NULL;
    for (uint64_t rest = busy_lanes; rest; rest &= rest - 1) {
        struct entry *first = lowest_lane(rest)->entries;
        if (is_left_to_workers(first, now) && is_ready(first))
            oldest = older(first, oldest);
    }
    return oldest;
}

static bool keep_one_idle(void);

static void run_on_worker(struct entry *entry) {
    idle_workers--;
    if (waiting_jobs > 1 || device_executes_kernels())
        keep_one_idle();
    run(entry);
    if (!waiting_jobs && !waiters)
        traps_rearm();
    idle_workers++;
}

static bool is_needed(uint64_t now) {
    bool has_work = waiting_jobs || device_turns.running || now - last_change < PATIENCE;
    return has_work && idle_workers <= MOST_IDLE_WORKERS;
}

/* A GPU's text also shows by itself after a while. */
static void flush_output(void) {
    device_unlock();
    device_output_flush();
    device_lock();
}

static void nap(uint64_t now) {
    uint64_t length = smaller((now - last_change) / QUIET_PER_NAP, LONGEST_NAP);
    device_lock_wait_until(&wanted, now + (length > SHORTEST_NAP ? length : SHORTEST_NAP));
    device_progress_tell();
    if (device_now() - last_change >= PATIENCE)
        flush_output();
}

static void *work(void *unused) {
    is_worker = true;
    pthread_setname_np(pthread_self(), "ptrguard");
    device_lock();
    for (;;) {
        uint64_t now = device_now();
        struct entry *entry = next_for_worker(now);
        if (entry)
            run_on_worker(entry);
        else if (is_needed(now))
            nap(now);
        else
            break;
    }
    workers--;
    idle_workers--;
    device_unlock();
    return unused;
}

/* Those that are busy may all be blocked. False if there is no worker at all. */
static bool keep_one_idle(void) {
    if (!workers)
        device_timed_condition_init(&wanted);
    if (!idle_workers && own_thread_start(work, NULL)) {
        workers++;
        idle_workers++;
    }
    return workers > 0;
}

/* Gives the oldest of the awaited jobs that the caller should run now, and has the workers run the other ready ones. */
static struct entry *hurry(const struct stream_clock *awaited, bool can_run) {
    struct entry *oldest = NULL;
    for (uint64_t rest = busy_lanes & awaited->lanes; rest; rest &= rest - 1) {
        struct entry *first = lowest_lane(rest)->entries;
        if (!streams_clock_has(awaited, first->mark) || !is_ready(first))
            continue;
        if (can_run && !calls_host(first)) {
            oldest = older(first, oldest);
        } else if (first->due) {
            first->due = 0;
            pthread_cond_broadcast(&wanted);
        }
    }
    return oldest;
}

/* A kernel has cancellation points, and a CUDA call has none. */
static void run_on_caller(struct entry *entry) {
    int cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    run(entry);
    pthread_setcancelstate(cancellation, NULL);
}

static int await(const struct stream_clock *awaited, bool blocks) {
    while (!streams_have_finished(order(), awaited)) {
        struct entry *entry = hurry(awaited, blocks && !is_in_job && device_executes_kernels());
        if (!blocks || is_in_job)
            return blocks ? RESULT_NOT_PERMITTED : RESULT_NOT_READY;
        waiters++;
        if (entry)
            run_on_caller(entry);
        else
            device_lock_wait(&finished);
        waiters--;
    }
    return RESULT_OK;
}

static void work_before(uintptr_t stream, struct stream_clock *out) {
    streams_prerequisites(order(), &(struct event){.action = ACTION_WAIT_STREAM, .stream = stream}, out);
}

static void all_work(struct stream_clock *out) {
    streams_prerequisites(order(), &(struct event){.action = ACTION_WAIT_DEVICE}, out);
}

static void add_with_prerequisites(struct stream_clock *clock, const struct entry *entry) {
    streams_clock_add(order(), clock, entry->mark, &entry->prerequisites);
}

bool device_queue_is_idle(uintptr_t stream) {
    struct stream_clock before;
    work_before(stream, &before);
    return streams_have_finished(order(), &before);
}

int device_queue_await_stream(uintptr_t stream, bool blocks) {
    struct stream_clock awaited;
    work_before(stream, &awaited);
    return await(&awaited, blocks);
}

int device_queue_await_event(uintptr_t event, bool blocks) {
    struct stream_clock awaited;
    streams_prerequisites(order(), &(struct event){.action = ACTION_AWAIT_EVENT, .handle = {event}}, &awaited);
    return await(&awaited, blocks);
}

int device_queue_await_device(int device) {
    struct stream_clock awaited;
    awaited.lanes = 0;
    for (uint64_t rest = busy_lanes; rest; rest &= rest - 1) {
        const struct entry *first = lowest_lane(rest)->entries;
        const struct entry *last = first->prev;
        while (last != first && last->device != device)
            last = last->prev;
        if (last->device == device)
            add_with_prerequisites(&awaited, last);
    }
    return await(&awaited, true);
}

int device_queue_await_all(void) {
    struct stream_clock awaited;
    all_work(&awaited);
    return await(&awaited, true);
}

static const struct entry *first_of_full_lane(const struct stream_clock *clock) {
    for (uint64_t rest = busy_lanes & clock->lanes; rest; rest &= rest - 1) {
        const struct lane *lane = lowest_lane(rest);
        if (lane->length >= MOST_JOBS_IN_LANE && streams_clock_has(clock, lane->entries->mark))
            return lane->entries;
    }
    return NULL;
}

void device_queue_await_room(uintptr_t stream) {
    if (waiting_jobs + 1 < MOST_JOBS_IN_LANE || is_in_job || !device_executes_kernels())
        return;
    struct stream_clock before;
    work_before(stream, &before);
    for (const struct entry *first = NULL; (first = first_of_full_lane(&before));) {
        struct stream_clock awaited;
        awaited.lanes = 0;
        add_with_prerequisites(&awaited, first);
        await(&awaited, true);
    }
}

/* The workers do it, since a caller could not give up. A second try does not wait for the same job again. */
bool device_queue_drain(uint64_t patience) {
    static uint64_t given_up_on;
    struct stream_clock awaited;
    all_work(&awaited);
    uint64_t began = device_now();
    for (uint64_t rest = busy_lanes; rest; rest &= rest - 1)
        for (struct entry *entry = lowest_lane(rest)->entries; entry; entry = entry->next)
            entry->due = 0;
    pthread_cond_broadcast(&wanted);
    while (!streams_have_finished(order(), &awaited)) {
        uint64_t deadline = (last_change > began ? last_change : began) + patience;
        if (is_in_job || last_change == given_up_on || device_now() >= deadline) {
            given_up_on = last_change;
            return false;
        }
        device_lock_wait_until(&finished, deadline);
    }
    return true;
}

size_t device_queue_staged_bytes(void) {
    return staged_bytes;
}

static int add(uintptr_t stream, struct device_job *job, const struct stream_clock *also_after) {
    if (!keep_one_idle()) {
        device_job_close(job, false);
        device_note_starved();
        return RESULT_NO_MEMORY;
    }
    struct entry *entry = alloc_resize(NULL, 1, sizeof *entry);
    last_call = note_change();
    entry->mark = streams_queue(order(), &(struct event){.stream = stream}, &entry->prerequisites);
    if (also_after)
        entry->prerequisites = *also_after;
    entry->device = device_of_stream(stream);
    entry->due = device_executes_kernels() ? last_call + DELAY : 0;
    entry->is_running = false;
    entry->job = *job;
    unsigned index = streams_lane(entry->mark);
    DL_APPEND(lanes[index].entries, entry);
    lanes[index].length++;
    busy_lanes |= (uint64_t)1 << index;
    waiting_jobs++;
    staged_bytes += staged_bytes_of(job);
    if (!entry->due && is_ready(entry))
        pthread_cond_broadcast(&wanted);
    return RESULT_OK;
}

int device_queue_add(uintptr_t stream, struct device_job *job) {
    return add(stream, job, NULL);
}

int device_queue_after_all(const struct host_function *host) {
    static const uintptr_t own_stream;
    struct stream_clock everything;
    all_work(&everything);
    return add((uintptr_t)&own_stream, &(struct device_job){JOB_HOST_FUNCTION, .host = *host}, &everything);
}

/* A host function that forks goes on as the child's one worker, with its job and those behind it. */
void device_queue_after_fork(void) {
    finished = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    device_timed_condition_init(&wanted);
    workers = host_turns.running = is_worker;
    idle_workers = waiters = device_turns.running = 0;
    device_progress_after_fork();
    traps_after_fork();
    if (is_worker)
        return;
    waiting_jobs = 0;
    while (busy_lanes)
        finish(lowest_lane(busy_lanes)->entries, true);
}
