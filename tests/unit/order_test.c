/* Holds the order model against a naive one on random programs, and the overlap of runs against their bytes. */
#include "src/model/branches.h"
#include "src/model/work.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { MOST_WORK = 256, MOST_STREAMS = 100, EVENTS = 5, STEPS = 400, FIRST_STREAM = 0x1000, FIRST_EVENT = 0x9000 };

/* Pieces of work, by the order in which they were queued. */
struct set {
    uint64_t words[MOST_WORK / 64];
};

/* Each stream, event and the host hold all the work that they come after. Stream 0 is the legacy one. */
struct naive {
    struct set streams[MOST_STREAMS], events[EVENTS], host;
    bool is_blocking[MOST_STREAMS];
    struct set before[MOST_WORK];
    stream_mark marks[MOST_WORK];
    size_t stream_count, work_count;
};

/* What a random program may do. Where the model loses nothing, its proofs must be exactly the naive one's. */
struct style {
    size_t stream_count;
    bool has_blocking_streams, has_unseen_streams, has_overlapping_waits;
    bool is_exact;
};

static uint64_t seed;
static size_t proofs;

static size_t random_below(size_t limit) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % limit;
}

static bool has(const struct set *set, size_t index) {
    return set->words[index / 64] >> index % 64 & 1;
}

static void join(struct set *into, const struct set *from) {
    for (size_t i = 0; i < MOST_WORK / 64; i++)
        into->words[i] |= from->words[i];
}

static uintptr_t handle_of(size_t stream) {
    return stream ? FIRST_STREAM + 16 * stream : 0;
}

static struct set *take_turn(struct naive *naive, size_t stream) {
    for (size_t other = 1; other < naive->stream_count; other++)
        if (naive->is_blocking[other] && (stream == 0 || stream == other))
            join(&naive->streams[stream], &naive->streams[stream ? 0 : other]);
    return &naive->streams[stream];
}

static stream_mark note(struct streams *model, struct event event) {
    return streams_note(model, &event, streams_now(model));
}

static void launch(struct streams *model, struct naive *naive, size_t stream, const struct style *style) {
    size_t index = naive->work_count++;
    struct set *clock = take_turn(naive, stream);
    naive->before[index] = *clock;
    join(&naive->before[index], &naive->host);
    clock->words[index / 64] |= (uint64_t)1 << index % 64;
    naive->marks[index] = note(model, (struct event){.kind = EVENT_LAUNCH, .stream = handle_of(stream)});
    for (size_t earlier = 0; earlier < index; earlier++) {
        bool is_proved = streams_is_surely_unordered(model, naive->marks[earlier]);
        bool is_unordered = !has(&naive->before[index], earlier);
        proofs += is_proved;
        if (style->is_exact ? is_proved != is_unordered : is_proved && !is_unordered)
            fail_msg("work %zu and %zu: proved %d, unordered %d", earlier, index, is_proved, is_unordered);
    }
}

/* Another thread may launch while the host waits. */
static void await_stream(struct streams *model, struct naive *naive, size_t stream, const struct style *style) {
    uint64_t began = streams_now(model);
    struct set awaited = naive->streams[stream];
    for (size_t other = 1; stream == 0 && other < naive->stream_count; other++)
        if (naive->is_blocking[other])
            join(&awaited, &naive->streams[other]);
    if (style->has_overlapping_waits && naive->work_count < MOST_WORK && random_below(2))
        launch(model, naive, random_below(2) ? stream : random_below(naive->stream_count), style);
    join(&naive->host, &awaited);
    streams_note(model, &(struct event){.action = ACTION_WAIT_STREAM, .stream = handle_of(stream)}, began);
}

static void step(struct streams *model, struct naive *naive, const struct style *style) {
    size_t stream = random_below(naive->stream_count);
    size_t event = random_below(EVENTS);
    struct event call = {.stream = handle_of(stream), .handle = {FIRST_EVENT + 16 * event}};
    size_t choice = random_below(100);
    if (choice < 50) {
        launch(model, naive, stream, style);
    } else if (choice < 70) {
        naive->events[event] = *take_turn(naive, stream);
        call.action = ACTION_RECORD_EVENT;
    } else if (choice < 90 && (stream || !style->is_exact)) {
        join(&naive->streams[stream], &naive->events[event]);
        call.action = ACTION_WAIT_EVENT;
        if (memcmp(&naive->events[event], &(struct set){0}, sizeof(struct set)) != 0)
            take_turn(naive, stream);
    } else if (choice < 94) {
        await_stream(model, naive, stream, style);
    } else if (choice < 98) {
        join(&naive->host, &naive->events[event]);
        call.action = ACTION_AWAIT_EVENT;
    } else if (choice < 99) {
        call.action = ACTION_WAIT_STREAM;
        call.result = 600; /* not ready */
    } else {
        for (size_t other = 0; other < naive->stream_count; other++)
            join(&naive->host, &naive->streams[other]);
        call.action = ACTION_WAIT_DEVICE;
    }
    if (call.action != ACTION_NONE)
        note(model, call);
}

static void check_completion(const struct streams *model, const struct naive *naive, const struct style *style) {
    for (size_t i = 0; i < naive->work_count; i++) {
        bool is_complete = has(&naive->host, i);
        bool is_known_complete = streams_is_complete(model, naive->marks[i]);
        bool is_known_pending = streams_is_surely_pending(model, naive->marks[i]);
        bool is_wrong = is_complete ? is_known_pending : is_known_complete;
        if (is_wrong || (style->is_exact && !is_known_complete && !is_known_pending))
            fail_msg("work %zu: complete %d, known complete %d, pending %d", i, is_complete, is_known_complete,
                     is_known_pending);
    }
}

static void run_program(const struct style *style) {
    static struct naive naive;
    struct streams *model = streams_create();
    naive = (struct naive){.stream_count = style->stream_count};
    for (size_t stream = 1; stream < naive.stream_count; stream++) {
        uintptr_t handle = handle_of(stream);
        naive.is_blocking[stream] = style->has_blocking_streams && random_below(2);
        if (!style->has_unseen_streams || random_below(4))
            note(model, (struct event){.action = ACTION_CREATE_STREAM,
                                       .slot = (uintptr_t)&handle,
                                       .flags = !naive.is_blocking[stream]});
    }
    for (size_t i = 0; i < STEPS && naive.work_count < MOST_WORK; i++) {
        step(model, &naive, style);
        check_completion(model, &naive, style);
    }
    streams_destroy(model);
}

static void run_programs(struct style style) {
    proofs = 0;
    for (uint64_t program = 1; program <= 150; program++) {
        seed = program;
        run_program(&style);
    }
    assert_true(proofs > 1000);
}

static void with_few_streams_every_race_is_proved(void **state) {
    (void)state;
    run_programs((struct style){.stream_count = 6, .is_exact = true});
}

static void no_race_is_invented(void **state) {
    (void)state;
    run_programs((struct style){.stream_count = 6, .has_blocking_streams = true});
    run_programs((struct style){.stream_count = MOST_STREAMS, .has_blocking_streams = true});
    run_programs((struct style){.stream_count = 8, .has_blocking_streams = true, .has_unseen_streams = true});
    run_programs((struct style){.stream_count = 6, .has_blocking_streams = true, .has_overlapping_waits = true});
}

static struct byte_runs random_runs(int64_t stride) {
    int64_t count = 1 + (int64_t)random_below(8);
    int64_t width = 1 + (int64_t)random_below(count > 1 ? (size_t)stride - 1 : 40);
    return (struct byte_runs){(int64_t)random_below(60), width, count > 1 ? stride : 0, count};
}

static bool holds(const struct byte_runs *runs, int64_t byte) {
    return byte >= runs->start && byte < byte_runs_end(runs) &&
           (runs->count == 1 || (byte - runs->start) % runs->stride < runs->width);
}

static void runs_overlap_where_their_bytes_do(void **state) {
    (void)state;
    seed = 1;
    for (int round = 0; round < 100000; round++) {
        int64_t stride = 2 + (int64_t)random_below(12);
        struct byte_runs a = random_runs(stride);
        struct byte_runs b = random_runs(round % 2 ? stride : 2 + (int64_t)random_below(12));
        struct byte_span span = {0};
        bool shares = false;
        for (int64_t byte = a.start; byte < byte_runs_end(&a); byte++)
            shares |= holds(&a, byte) && holds(&b, byte);
        assert_int_equal(byte_runs_overlap(&a, &b, &span), shares);
        assert_int_equal(span.start < span.end, shares);
        for (size_t byte = span.start; byte < span.end; byte++)
            assert_true(holds(&a, (int64_t)byte) && holds(&b, (int64_t)byte));
    }
}

static void a_graph_that_is_too_large_has_no_known_branches(void **state) {
    struct branches branches = {0};
    (void)state;
    for (size_t i = 0; i < BRANCHES_MOST_NODES; i++)
        branches_add_captured(&branches, handle_of(1 + i % 2));
    assert_true(branches_are_apart(&branches, 0, BRANCHES_MOST_NODES - 1));
    assert_false(branches_are_apart(&branches, 1, BRANCHES_MOST_NODES - 1));
    branches_add_captured(&branches, handle_of(1));
    assert_false(branches_are_apart(&branches, 0, BRANCHES_MOST_NODES - 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_few_streams_every_race_is_proved),
        cmocka_unit_test(no_race_is_invented),
        cmocka_unit_test(runs_overlap_where_their_bytes_do),
        cmocka_unit_test(a_graph_that_is_too_large_has_no_known_branches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
