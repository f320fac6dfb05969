#include "src/model/order.h"
#include "src/model/registry_write.h"
#include "src/model/update.h"
#include "src/model/written_write.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define BASE ((uintptr_t)0x7000 << 32)

enum { SIZE = 512, ROUNDS = 2000, MOST_ADDS = 40 };

static size_t next_random(uint64_t *seed, size_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}

static bool holds(const struct byte_set *set, size_t offset) {
    return !byte_span_size(byte_set_first_gap(set, (struct byte_span){offset, offset + 1}));
}

static void a_set_never_loses_a_byte_and_is_exact_while_it_has_room(void **state) {
    uint64_t seed = 1;
    (void)state;
    for (size_t round = 0; round < ROUNDS; round++) {
        struct byte_set set = {0};
        bool added[SIZE] = {0};
        size_t adds = next_random(&seed, MOST_ADDS);
        for (size_t i = 0; i < adds; i++) {
            size_t start = next_random(&seed, SIZE - 16);
            size_t size = next_random(&seed, 16);
            byte_set_add(&set, (struct byte_span){start, start + size});
            memset(added + start, true, size);
        }
        assert_in_range(set.count, 0, BYTE_SET_MOST_SPANS);
        for (size_t offset = 0; offset < SIZE; offset++)
            if (added[offset] || adds <= BYTE_SET_MOST_SPANS)
                assert_int_equal(holds(&set, offset), added[offset]);
    }
}

static struct allocation *allocate(size_t index) {
    struct allocation *block = registry_add(&(struct allocation){.start = BASE + index * SIZE, .size = SIZE});
    written_follow(block);
    return block;
}

static void assert_gap(const struct allocation *block, size_t from, size_t start, size_t end) {
    struct byte_span gap = written_first_gap(block, (struct byte_span){from, SIZE_MAX});
    assert_int_equal(gap.start, start);
    assert_int_equal(gap.end, end);
}

static void pieces_add_up_and_a_new_block_starts_afresh(void **state) {
    (void)state;
    struct allocation *block = allocate(0);
    written_add(block, (struct byte_span){100, 200});
    assert_gap(block, 0, 0, 100);
    assert_gap(block, 150, 200, SIZE);
    block = allocate(0);
    assert_gap(block, 0, 0, SIZE);
    written_add(block, (struct byte_span){300, SIZE});
    written_add(block, (struct byte_span){0, 300});
    assert_false(written_is_incomplete(block));
}

static void copy(const struct allocation *to, size_t offset, const struct allocation *from, bool is_deferred) {
    struct event event = {.kind = EVENT_COPY, .width = 256, .height = 1, .depth = 1};
    event.to = (struct operand){.address = to->start + offset, .side = SIDE_DEVICE};
    event.from = (struct operand){.address = from->start, .side = SIDE_DEVICE};
    struct call_facts facts = {.event = &event, .arg_count = 2, .is_deferred = is_deferred};
    pointer_arg_find(&event, TARGET, &facts.args[TARGET]);
    pointer_arg_find(&event, SOURCE, &facts.args[SOURCE]);
    written_note_transfer(&facts);
}

static void a_copy_carries_the_state_of_its_bytes_unless_it_runs_later(void **state) {
    (void)state;
    struct allocation *from = allocate(0);
    struct allocation *to = allocate(1);
    written_add(from, (struct byte_span){10, 20});
    copy(to, 100, from, false);
    assert_gap(to, 0, 0, 110);
    assert_gap(to, 110, 120, SIZE);
    copy(to, 100, from, true);
    assert_gap(to, 100, 356, SIZE);
}

static void a_launch_that_is_not_understood_writes_all_that_is_live(void **state) {
    (void)state;
    struct allocation *before = allocate(0);
    written_note_launch(&(struct call_facts){0});
    assert_false(written_is_incomplete(before));
    assert_true(written_none_of(allocate(1), (struct byte_span){0, SIZE}));
}

static void unseen_launches_excuse_what_came_before_and_nothing_after(void **state) {
    (void)state;
    struct streams *streams = (struct streams *)order_streams();
    struct event launch = {.kind = EVENT_LAUNCH};
    struct allocation *before = allocate(0);
    stream_mark earlier = streams_note(streams, &launch, streams_now(streams));
    assert_true(streams_is_surely_pending(streams, earlier));
    model_note_unseen_launches();
    assert_false(written_is_incomplete(before));
    assert_false(streams_is_surely_pending(streams, earlier));
    assert_true(written_none_of(allocate(1), (struct byte_span){0, SIZE}));
    assert_true(streams_is_surely_pending(streams, streams_note(streams, &launch, streams_now(streams))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_never_loses_a_byte_and_is_exact_while_it_has_room),
        cmocka_unit_test(pieces_add_up_and_a_new_block_starts_afresh),
        cmocka_unit_test(a_copy_carries_the_state_of_its_bytes_unless_it_runs_later),
        cmocka_unit_test(a_launch_that_is_not_understood_writes_all_that_is_live),
        cmocka_unit_test(unseen_launches_excuse_what_came_before_and_nothing_after),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
