#include "src/model/streams.h"

#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

enum {
    A = 0x1000,
    B = 0x2000,
    FREE_RUNNING = 0x3000,
    MARKER = 0x4000,
    MANY = 0x100000,
    NON_BLOCKING = 1,
    EXTERNAL = 1
};

static struct streams *model;

#define NOTE(...) streams_note(model, &(struct event){__VA_ARGS__}, streams_now(model))
#define TEST(name) static void name(__attribute__((unused)) void **state)
#define assert_complete(mark) assert_true(streams_is_complete(model, mark))
#define assert_pending(mark) assert_false(streams_is_complete(model, mark))

static void create(uintptr_t stream, uint32_t flags) {
    NOTE(.action = ACTION_CREATE_STREAM, .slot = (uintptr_t)&stream, .flags = flags);
}

static stream_mark launch(uintptr_t stream) {
    return NOTE(.kind = EVENT_LAUNCH, .stream = stream);
}

static void await(uintptr_t stream) {
    NOTE(.action = ACTION_WAIT_STREAM, .stream = stream);
}

static void record(uintptr_t marker, uintptr_t stream) {
    NOTE(.action = ACTION_RECORD_EVENT, .handle = {marker}, .stream = stream);
}

static void follow(uintptr_t stream, uintptr_t marker) {
    NOTE(.action = ACTION_WAIT_EVENT, .handle = {marker}, .stream = stream);
}

static void copy(enum side to, enum side from, bool is_async) {
    NOTE(.kind = EVENT_COPY, .to.side = to, .from.side = from, .width = 1, .height = 1, .depth = 1,
         .is_async = is_async);
}

static int set_up(__attribute__((unused)) void **state) {
    model = streams_create();
    create(A, 0);
    create(B, 0);
    create(FREE_RUNNING, NON_BLOCKING);
    return 0;
}

static int tear_down(__attribute__((unused)) void **state) {
    streams_destroy(model);
    return 0;
}

TEST(waiting_for_a_stream_completes_only_its_own_work) {
    stream_mark a = launch(A);
    stream_mark b = launch(B);
    NOTE(.action = ACTION_WAIT_STREAM, .stream = A, .result = 600);
    assert_pending(a);
    await(A);
    assert_complete(a);
    assert_pending(b);
    assert_false(streams_all_complete(model));
    await(B);
    assert_true(streams_all_complete(model));
}

TEST(the_legacy_stream_takes_turns_with_blocking_streams) {
    enum { NEVER_CREATED = 0x9000 };
    stream_mark others[] = {launch(FREE_RUNNING), launch(NEVER_CREATED)};
    stream_mark blocking[] = {launch(A), launch(STREAM_PER_THREAD), launch(0)};
    launch(B);
    await(B);
    for (int i = 0; i < 3; i++)
        assert_complete(blocking[i]);
    await(STREAM_LEGACY);
    assert_pending(others[0]);
    assert_pending(others[1]);
}

TEST(events_carry_order_up_to_their_record) {
    stream_mark before = launch(FREE_RUNNING);
    record(MARKER, FREE_RUNNING);
    stream_mark after = launch(FREE_RUNNING);
    follow(A, MARKER);
    record(MARKER, A);
    NOTE(.action = ACTION_DESTROY_STREAM, .stream = FREE_RUNNING);
    NOTE(.action = ACTION_AWAIT_EVENT, .handle = {MARKER});
    assert_complete(before);
    assert_pending(after);
}

TEST(only_synchronous_copies_with_the_host_wait) {
    stream_mark mark = launch(0);
    copy(SIDE_DEVICE, SIDE_DEVICE, false);
    copy(SIDE_ANY, SIDE_ANY, false);
    copy(SIDE_HOST, SIDE_DEVICE, true);
    assert_pending(mark);
    copy(SIDE_DEVICE, SIDE_HOST, false);
    assert_complete(mark);
    assert_false(streams_all_complete(model));
    copy(SIDE_HOST, SIDE_DEVICE, false);
    assert_true(streams_all_complete(model));
}

TEST(work_queued_during_a_wait_is_not_awaited) {
    stream_mark before = launch(A);
    uint64_t began = streams_now(model);
    stream_mark during = launch(A);
    streams_note(model, &(struct event){.action = ACTION_WAIT_STREAM, .stream = A}, began);
    assert_complete(before);
    streams_note(model, &(struct event){.action = ACTION_WAIT_DEVICE}, began);
    assert_pending(during);
}

static void *await_own_stream(__attribute__((unused)) void *unused) {
    launch(STREAM_PER_THREAD);
    await(STREAM_PER_THREAD);
    return NULL;
}

TEST(each_thread_and_device_has_its_own_default_streams) {
    stream_mark mark = launch(STREAM_PER_THREAD);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, await_own_stream, NULL), 0);
    pthread_join(thread, NULL);
    NOTE(.action = ACTION_SET_DEVICE, .device = 1);
    await(0);
    NOTE(.action = ACTION_WAIT_DEVICE);
    assert_pending(mark);
    NOTE(.action = ACTION_SET_DEVICE, .device = 0);
    NOTE(.kind = EVENT_RESET);
    assert_complete(mark);
}

TEST(a_capture_spreads_by_events_and_ends_at_its_origin) {
    NOTE(.action = ACTION_BEGIN_CAPTURE, .stream = A);
    uint64_t capture = streams_capture(model, A);
    assert_int_not_equal(capture, 0);
    assert_int_equal(launch(A), 0);
    NOTE(.action = ACTION_RECORD_EVENT, .handle = {MARKER}, .stream = A, .flags = EXTERNAL);
    follow(B, MARKER);
    assert_int_equal(streams_capture(model, B), 0);
    record(MARKER, A);
    follow(B, MARKER);
    NOTE(.action = ACTION_END_CAPTURE, .stream = B, .result = 903);
    assert_int_equal(streams_capture(model, B), capture);
    NOTE(.action = ACTION_END_CAPTURE, .stream = A, .result = 901);
    follow(FREE_RUNNING, MARKER);
    assert_int_equal(streams_capture(model, B) | streams_capture(model, FREE_RUNNING), 0);
    assert_true(streams_all_complete(model));
}

TEST(host_functions_are_pending_until_awaited) {
    NOTE(.kind = EVENT_GRAPH, .action = ACTION_LAUNCH_GRAPH, .stream = A);
    NOTE(.kind = EVENT_HOST_FUNCTION, .action = ACTION_ADD_NODE);
    assert_false(streams_host_function_pending(model));
    NOTE(.kind = EVENT_GRAPH, .action = ACTION_LAUNCH_GRAPH, .stream = A);
    NOTE(.kind = EVENT_HOST_FUNCTION, .stream = B);
    await(B);
    assert_true(streams_host_function_pending(model));
    await(A);
    assert_false(streams_host_function_pending(model));
}

TEST(more_streams_than_lanes_lose_knowledge_but_invent_none) {
    enum { COUNT = 3 * STREAM_LANES };
    stream_mark forgotten = NOTE(.kind = EVENT_HOST_FUNCTION, .stream = FREE_RUNNING);
    stream_mark marks[COUNT];
    for (uintptr_t i = 0; i < COUNT; i++)
        marks[i] = NOTE(.kind = EVENT_HOST_FUNCTION, .stream = MANY + 16 * i);
    for (uintptr_t i = COUNT; i-- > 0;) {
        assert_pending(marks[i]);
        await(MANY + 16 * i);
    }
    assert_complete(marks[COUNT - 1]);
    assert_pending(forgotten);
    assert_true(streams_host_function_pending(model));
    NOTE(.action = ACTION_WAIT_DEVICE);
    assert_complete(forgotten);
    assert_true(streams_all_complete(model));
    assert_false(streams_host_function_pending(model));
}

TEST(memory_stays_bounded_as_streams_and_events_come_and_go) {
    size_t before = mallinfo2().uordblks;
    for (uintptr_t handle = MANY; handle < MANY + 64 * 50000; handle += 64) {
        create(handle, 0);
        launch(handle);
        launch(handle + 16);
        record(handle + 32, handle);
        NOTE(.action = ACTION_DESTROY_EVENT, .handle = {handle + 32});
        NOTE(.action = ACTION_DESTROY_STREAM, .stream = handle);
    }
    assert_true(mallinfo2().uordblks - before < 2 << 20);
}

static bool races_with_next(stream_mark mark, uintptr_t stream) {
    launch(stream);
    return streams_is_surely_unordered(model, mark);
}

TEST(nothing_is_proved_until_a_gate_is_complete) {
    stream_mark before = launch(A);
    assert_true(races_with_next(before, B));
    NOTE(.kind = EVENT_HOST_FUNCTION, .action = ACTION_WAIT_OUTSIDE, .stream = FREE_RUNNING);
    stream_mark during = launch(A);
    assert_false(races_with_next(before, B) || races_with_next(during, B));
    stream_mark last = launch(A);
    await(FREE_RUNNING);
    assert_false(races_with_next(last, B));
    assert_true(races_with_next(launch(A), B));
}

TEST(a_call_that_may_wait_excuses_what_came_before) {
    stream_mark before = launch(A);
    NOTE(.kind = EVENT_STREAM, .action = ACTION_MAY_WAIT);
    assert_pending(before);
    assert_false(races_with_next(before, B));
    assert_true(races_with_next(launch(A), B));
    NOTE(.kind = EVENT_STREAM, .action = ACTION_ORDER_UNSEEN);
    assert_false(races_with_next(launch(A), B));
}

TEST(a_prefetch_on_the_legacy_stream_orders_blocking_streams) {
    stream_mark blocking = launch(A);
    stream_mark other = launch(FREE_RUNNING);
    NOTE(.kind = EVENT_STREAM, .action = ACTION_TAKE_TURN);
    assert_false(races_with_next(blocking, B));
    assert_true(races_with_next(other, B));
}

TEST(a_device_is_told_what_each_piece_waits_for) {
    struct stream_clock first;
    struct stream_clock second;
    struct stream_clock unrelated;
    stream_mark mark = streams_queue(model, &(struct event){.kind = EVENT_HOST_FUNCTION, .stream = A}, &first);
    streams_prerequisites(model, &(struct event){.kind = EVENT_LAUNCH, .stream = B}, &unrelated);
    streams_queue(model, &(struct event){.kind = EVENT_LAUNCH}, &second);
    assert_true(streams_have_finished(model, &first));
    assert_true(streams_have_finished(model, &unrelated));
    assert_false(streams_have_finished(model, &second));
    streams_finish(model, mark);
    assert_true(streams_have_finished(model, &second));
}

int main(void) {
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        CASE(waiting_for_a_stream_completes_only_its_own_work),
        CASE(the_legacy_stream_takes_turns_with_blocking_streams),
        CASE(events_carry_order_up_to_their_record),
        CASE(only_synchronous_copies_with_the_host_wait),
        CASE(work_queued_during_a_wait_is_not_awaited),
        CASE(each_thread_and_device_has_its_own_default_streams),
        CASE(a_capture_spreads_by_events_and_ends_at_its_origin),
        CASE(host_functions_are_pending_until_awaited),
        CASE(more_streams_than_lanes_lose_knowledge_but_invent_none),
        CASE(memory_stays_bounded_as_streams_and_events_come_and_go),
        CASE(nothing_is_proved_until_a_gate_is_complete),
        CASE(a_call_that_may_wait_excuses_what_came_before),
        CASE(a_prefetch_on_the_legacy_stream_orders_blocking_streams),
        CASE(a_device_is_told_what_each_piece_waits_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
