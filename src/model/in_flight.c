#include "src/model/in_flight_write.h"

#include "src/base/bits.h"
#include "src/base/peek.h"
#include "src/model/managed_variables.h"
#include "src/model/order.h"
#include "src/model/registry_write.h"
#include "src/model/untouched.h"
#include "src/model/world.h"

#include <string.h>

enum { EARLY_VISITS = 16, WRITER_SLOTS = 64, LEAST_ALIGNMENT = 256 };

static struct flight flights[TRAPS_MOST];
static size_t flight_count;

/* The last work that may write each shared block, by serial, and any block. Its bytes may change with no help from the
 * host. Where two are pending on different lanes, only a wait for everything settles it. */
static struct writer {
    stream_mark mark;
    bool has_others;
} writers[WRITER_SLOTS], unseen_writer;

static bool is_writing(const struct writer *writer) {
    return writer->has_others ? !streams_all_complete(order_streams())
                              : !streams_is_complete(order_streams(), writer->mark);
}

static void note_writer(struct writer *writer, stream_mark mark) {
    bool is_in_order = !writer->has_others && streams_lane(writer->mark) == streams_lane(mark);
    *writer = (struct writer){mark, !is_in_order && is_writing(writer)};
}

static bool may_be_written_by_device(uint32_t serial) {
    return is_writing(&unseen_writer) || (serial && is_writing(&writers[serial % WRITER_SLOTS]));
}

static void note_writers(const struct work *work, stream_mark mark) {
    if (work->writes_shared_unseen)
        note_writer(&unseen_writer, mark);
    for (size_t i = 0; i < work->shared_write_count; i++)
        note_writer(&writers[work->shared_writes[i].serial % WRITER_SLOTS], mark);
    for (struct flight *flight = flights; flight < flights + flight_count; flight++)
        flight->has_sample = flight->has_sample && !may_be_written_by_device(flight->touch.serial);
}

/* Memory that the program can unmap by itself is read through the kernel, and so in one piece. */
static bool take_sample(const struct flight *flight, uint64_t out[FLIGHT_SAMPLE_WORDS]) {
    size_t size = flight->end - flight->start;
    size_t room = FLIGHT_SAMPLE_WORDS * sizeof *out;
    memset(out, 0, room);
    if (!flight->is_cudas)
        return peek(flight->start, out, smaller(size, room));
    if (size <= room)
        memcpy(out, (const void *)flight->start, size);
    for (size_t i = 0; size > room && i < FLIGHT_SAMPLE_WORDS; i++) {
        size_t offset = (size - sizeof *out) / (FLIGHT_SAMPLE_WORDS - 1) * i;
        memcpy(&out[i], (const char *)flight->start + offset, sizeof *out);
    }
    return true;
}

static bool is_padding(uintptr_t start, uintptr_t end) {
    for (uintptr_t at = start + -start % LEAST_ALIGNMENT; at < end; at += LEAST_ALIGNMENT)
        if (registry_live_at(at))
            return false;
    return true;
}

/* Only pages with no byte that the host may use, so that a correct program never faults and its system calls work. */
static struct trap trap_for(const struct flight *flight, uintptr_t block_end) {
    uintptr_t start = flight->start + -flight->start % TRAP_PAGE;
    uintptr_t end = flight->end + -flight->end % TRAP_PAGE;
    if (flight->end != block_end || !is_padding(flight->end, end))
        end = flight->end - flight->end % TRAP_PAGE;
    return start < end ? (struct trap){start, end, flight->touch.writes} : (struct trap){0};
}

static void keep(struct flight *flight) {
    flight->lapses = traps_lapses();
    struct flight *slot = flights;
    while (slot < flights + flight_count &&
           (slot->start != flight->start || slot->end != flight->end || slot->touch.writes != flight->touch.writes))
        slot++;
    if (slot == flights + TRAPS_MOST)
        return;
    flight_count += slot == flights + flight_count;
    *slot = *flight;
}

/* The host is meant to watch what is volatile. */
static bool can_be_watched(const struct touch *touch) {
    bool is_access = touch->kind != TOUCH_ALLOCATE && touch->kind != TOUCH_FREE;
    bool is_volatile = touch->is_ordered && !(touch->reads && touch->writes);
    return is_access && !is_volatile && touch->bytes.count == 1;
}

static struct flight flight_of(const struct call_facts *facts, const struct touch *touch) {
    return (struct flight){.touch = *touch,
                           .start = touch->block_start + (size_t)touch->bytes.start,
                           .end = touch->block_start + (size_t)byte_runs_end(&touch->bytes),
                           .mark = facts->mark,
                           .stream = facts->event->stream};
}

static void watch_variable(struct call_facts *facts, const struct touch *touch,
                           const struct managed_variable *variable) {
    if (!can_be_watched(touch))
        return;
    struct flight flight = flight_of(facts, touch);
    flight.variable = variable->name;
    flight.trap = trap_for(&flight, variable->start + variable->size);
    if (flight.trap.end)
        keep(&flight);
}

/* This must come before a sample, which touches pages. In a dry run a kernel that writes them does not. */
static void note_if_untouched(const struct allocation *block) {
    bool may_be = !block->uses && block->allocator == MEMORY_PINNED && world.device->runs_kernels;
    if (may_be && pages_are_untouched(block->start, block->size))
        registry_edit(block)->was_untouched = true;
}

static void watch_touch(const struct call_facts *facts, const struct touch *touch) {
    const struct allocation *block = registry_live_at(touch->block_start);
    if (!block || !can_be_watched(touch))
        return;
    struct flight flight = flight_of(facts, touch);
    flight.is_cudas = block->allocator == MEMORY_PINNED || block->allocator == MEMORY_MANAGED;
    bool is_standins = flight.is_cudas && traps_are_usable();
    if (is_standins)
        flight.trap = trap_for(&flight, block->start + block->size);
    /* Reading managed memory would move it. */
    bool is_pinned = block->allocator == MEMORY_PINNED || block->allocator == MEMORY_REGISTERED;
    if (is_pinned && !touch->writes && !may_be_written_by_device(block->serial)) {
        if (is_standins)
            note_if_untouched(block);
        flight.has_sample = take_sample(&flight, flight.sample);
    }
    /* A sample of every byte tells a new value from the same one written again, which a trap cannot. */
    if (flight.has_sample && flight.end - flight.start <= sizeof flight.sample)
        flight.trap = (struct trap){0};
    if (flight.has_sample || flight.trap.end)
        keep(&flight);
}

static void watch_pageable_source(struct call_facts *facts) {
    const struct event *event = facts->event;
    const struct pointer_arg *source = &facts->args[SOURCE];
    struct flight flight = {.touch = {.name = event->call,
                                      .stack = caller_stack(&facts->caller),
                                      .kind = TOUCH_COPY,
                                      .argument = (unsigned char)source->operand->argument,
                                      .reads = true},
                            .start = source->at.address,
                            .end = source->at.address + event->width,
                            .mark = facts->mark,
                            .stream = event->stream,
                            .was_on_heap = source->at.space == SPACE_HOST_HEAP};
    flight.has_sample = !may_be_written_by_device(0) && take_sample(&flight, flight.sample);
    if (flight.has_sample)
        keep(&flight);
}

static bool reads_pageable_late(const struct call_facts *facts) {
    enum source_order order = facts->event->source_order;
    return (order == SOURCE_ORDER_STREAM || order == SOURCE_ORDER_ANY) && facts->arg_count == 2 &&
           space_is_pageable(facts->args[SOURCE].at.space);
}

static bool is_due(struct call_facts *facts) {
    static struct site_table visits;
    uint64_t *count = site_table_record(&visits, caller_stack(&facts->caller), sizeof *count);
    ++*count;
    return (*count <= EARLY_VISITS || (*count & (*count - 1)) == 0) && !caller_site(&facts->caller)->is_from_library;
}

COMMON void in_flight_add(struct call_facts *facts, const struct work *work) {
    if (work->shared_write_count || work->writes_shared_unseen)
        note_writers(work, facts->mark);
    bool may_use_variables = facts->accesses && managed_variables_exist();
    bool uses_host_memory = may_use_variables || reads_pageable_late(facts);
    for (size_t i = 0; i < work->count; i++)
        uses_host_memory |= work->touches[i].is_shared;
    if (!uses_host_memory || !streams_is_surely_pending(order_streams(), facts->mark) || !is_due(facts))
        return;
    if (may_use_variables && traps_are_usable())
        managed_variables_each_touch(facts, watch_variable);
    if (reads_pageable_late(facts))
        watch_pageable_source(facts);
    for (const struct touch *touch = work->touches; touch < work->touches + work->count; touch++)
        if (touch->is_shared)
            watch_touch(facts, touch);
}

void in_flight_drop_samples(uint32_t serial) {
    for (struct flight *flight = flights; flight < flights + flight_count; flight++)
        flight->has_sample = flight->has_sample && flight->touch.serial != serial;
}

bool in_flight_traps_reads(const struct shared_write *write) {
    for (const struct flight *flight = flights; flight < flights + flight_count; flight++) {
        uintptr_t base = flight->touch.block_start;
        bool covers = flight->trap.start <= base + write->span.start && base + write->span.end <= flight->trap.end;
        if (flight->touch.serial == write->serial && flight->trap.catches_reads && covers)
            return true;
    }
    return false;
}

bool in_flight_traps_variable(stream_mark mark) {
    for (const struct flight *flight = flights; flight < flights + flight_count; flight++)
        if (flight->variable && flight->mark == mark && flight->trap.catches_reads)
            return true;
    return false;
}

static bool is_flag_sized(const struct flight *flight) {
    return flight->trap.catches_reads && flight->end - flight->start <= WORK_FLAG_BYTES;
}

static bool has_lapsed(uint64_t lapses) {
    for (const struct flight *flight = flights; flight < flights + flight_count; flight++)
        if (is_flag_sized(flight) && flight->lapses < lapses &&
            streams_is_surely_pending(order_streams(), flight->mark))
            return true;
    return false;
}

bool in_flight_may_have_been_polled(void) {
    return has_lapsed(traps_lapses());
}

void in_flight_review(void) {
    static bool had_traps;
    struct trap traps[TRAPS_MOST];
    size_t kept = 0;
    size_t trap_count = 0;
    for (const struct flight *flight = flights; flight < flights + flight_count; flight++) {
        if (!streams_is_surely_pending(order_streams(), flight->mark))
            continue;
        if (flight->trap.end)
            traps[trap_count++] = flight->trap;
        if (&flights[kept++] != flight)
            flights[kept - 1] = *flight;
    }
    flight_count = kept;
    if (trap_count || had_traps)
        traps_set(traps, trap_count);
    had_traps = trap_count > 0;
}

bool in_flight_exists(void) {
    return flight_count > 0;
}

/* The access has sprung a trap, which is the last lapse. */
const struct flight *in_flight_at(uintptr_t address, bool is_write) {
    const struct flight *found = NULL;
    for (const struct flight *flight = flights; flight < flights + flight_count; flight++) {
        bool conflicts = address >= flight->start && address < flight->end && (is_write || flight->touch.writes);
        if (conflicts && streams_is_surely_pending(order_streams(), flight->mark) &&
            (!found || flight->mark > found->mark))
            found = flight;
    }
    return has_lapsed(traps_lapses() - 1) ? NULL : found;
}

const struct flight *in_flight_spoilt(bool *is_freed) {
    for (const struct flight *flight = flights; flight < flights + flight_count; flight++) {
        if (!flight->has_sample || !streams_is_surely_pending(order_streams(), flight->mark))
            continue;
        struct heap_block block;
        uint64_t sample[FLIGHT_SAMPLE_WORDS];
        *is_freed = flight->was_on_heap && !world.heap_find(flight->start, &block);
        if (*is_freed || (take_sample(flight, sample) && memcmp(sample, flight->sample, sizeof sample) != 0))
            return in_flight_may_have_been_polled() ? NULL : flight;
    }
    return NULL;
}
