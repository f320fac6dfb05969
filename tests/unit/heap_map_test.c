/* The map never touches a block's memory, so these addresses are made up. Each test leaves it empty. */
#include "src/model/heap_table.h"

#include <pthread.h>
#include <stdatomic.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define BASE ((uintptr_t)0x550000000000)
#define GIB ((size_t)1 << 30)

enum { HEADER = 8, MODEL_BLOCKS = 400, MODEL_STEPS = 60000, THREADS = 8, THREAD_ROUNDS = 40000 };

static uint64_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed >> 24;
}

static void add(uintptr_t start, size_t size) {
    heap_map_add(&(struct heap_block){start, size, 0x401000, HEAP_MALLOC});
}

static uintptr_t start_at(uintptr_t address) {
    struct heap_block block;
    return heap_map_find(address, &block) ? block.start : 0;
}

static bool same(const struct heap_block *a, const struct heap_block *b) {
    return a->start == b->start && a->size == b->size && a->caller == b->caller && a->family == b->family;
}

static bool count_block(const struct heap_block *block, void *count) {
    (void)block;
    ++*(size_t *)count;
    return false;
}

static size_t block_count(void) {
    size_t count = 0;
    assert_false(heap_map_each(count_block, &count));
    return count;
}

static void check_edges(uintptr_t start, size_t size) {
    const struct heap_block block = {start, size, 0x7fffffffe123, HEAP_NEW};
    struct heap_block found;
    heap_map_add(&block);
    assert_true(heap_map_find(start + size - 1, &found) && same(&found, &block));
    assert_int_equal(start_at(start), start);
    assert_int_equal(start_at(start - 1), 0);
    assert_int_equal(start_at(start + size), 0);
    assert_false(heap_map_remove(start + 1, NULL));
    assert_true(heap_map_remove(start, &found) && same(&found, &block));
    assert_false(heap_map_remove(start, NULL));
    assert_int_equal(start_at(start), 0);
}

static void finds_blocks_at_the_limits_of_every_class(void **state) {
    (void)state;
    for (size_t limit = 32; limit <= 8 * GIB; limit *= 2) {
        check_edges(BASE, limit - HEADER);
        check_edges(BASE - 16, limit - HEADER);
        if (limit < 8 * GIB)
            check_edges(BASE - 16, limit - HEADER + 1);
    }
}

static void an_empty_block_contains_its_start(void **state) {
    (void)state;
    add(BASE, 0);
    assert_int_equal(start_at(BASE), BASE);
    assert_int_equal(start_at(BASE + 1), 0);
    assert_true(heap_map_remove(BASE, NULL));
}

static void the_quickest_way_agrees_with_the_others(void **state) {
    (void)state;
    const uintptr_t region = UINT64_C(0x6100) << 32 | UINT64_C(0x321) << REGION_BITS;
    const uintptr_t last = region + LOW_BITS(REGION_BITS) - 15;
    struct heap_block found;
    assert_false(heap_table_add_small((struct heap_block){region + 64, 8, 1, HEAP_MALLOC}));
    heap_map_add(&(struct heap_block){region + 64, 8, 1, HEAP_MALLOC});
    assert_true(heap_table_add_small((struct heap_block){region + 4112, SMALL_MOST_BYTES, 2, HEAP_MALLOC}));
    assert_true(heap_map_find(region + 4112 + SMALL_MOST_BYTES - 1, &found));
    assert_true(found.start == region + 4112 && found.size == SMALL_MOST_BYTES && found.caller == 2);
    assert_false(heap_table_free_small(region + 4096, 3));
    assert_true(heap_table_free_small(region + 4112, 3));
    assert_false(heap_table_free_small(region + 4112, 3));
    assert_true(heap_map_find_freed(region + 4112, &found) && found.caller == 3);
    assert_false(heap_table_add_small((struct heap_block){region + 8192, SMALL_MOST_BYTES + 1, 1, HEAP_MALLOC}));
    assert_false(heap_table_add_small((struct heap_block){last, 32, 1, HEAP_MALLOC}));
    assert_false(heap_table_add_small((struct heap_block){0, 8, 1, HEAP_MALLOC}));
    const uintptr_t rival = region + ((uintptr_t)SMALL_WAYS << REGION_BITS);
    heap_map_add(&(struct heap_block){rival + 64, 16, 1, HEAP_MALLOC});
    assert_false(heap_table_free_small(rival + 64, 3));
    assert_true(heap_map_remove(rival + 64, NULL) && heap_map_remove(region + 64, NULL));
}

static void so_does_the_way_for_medium_blocks(void **state) {
    (void)state;
    const uintptr_t region = UINT64_C(0x6200) << 32 | UINT64_C(0x123) << REGION_BITS;
    const uintptr_t start = region + 8208;
    struct heap_block found;
    assert_false(heap_table_add_medium((struct heap_block){start, 300, 1, HEAP_MALLOC}));
    heap_map_add(&(struct heap_block){region + 64, 300, 1, HEAP_MALLOC});
    for (size_t size = SMALL_MOST_BYTES; size <= MEDIUM_MOST_BYTES + 1; size++) {
        bool is_added = heap_table_add_medium((struct heap_block){start, size, 2, HEAP_NEW});
        assert_int_equal(is_added, class_of(size) == 1);
        if (!is_added)
            continue;
        assert_true(heap_map_find(start + size - 1, &found));
        assert_true(found.start == start && found.size == size && found.caller == 2 && found.family == HEAP_NEW);
        assert_false(heap_table_free_medium(start + 16, 3));
        assert_true(heap_table_free_medium(start, 3));
        assert_false(heap_table_free_medium(start, 3));
        assert_true(heap_map_find_freed(start, &found) && found.caller == 3 && found.size == size);
    }
    assert_false(heap_table_add_medium((struct heap_block){region + LOW_BITS(REGION_BITS) - 15, 300, 1, HEAP_NEW}));
    heap_map_watch(region + 64);
    assert_false(heap_table_free_medium(region + 64, 3));
    assert_true(heap_map_remove(region + 64, NULL));
}

static void leaves_out_what_it_cannot_describe(void **state) {
    (void)state;
    add(BASE, 8 * GIB);
    add(BASE + 16, SIZE_MAX - 8);
    add((uintptr_t)1 << 50, 64);
    assert_int_equal(block_count(), 0);
    assert_int_equal(start_at(0), 0);
    assert_int_equal(start_at(UINTPTR_MAX), 0);
}

static void a_collision_forgets_the_older_block(void **state) {
    (void)state;
    add(BASE, 8);
    add(BASE + 8, 8);
    assert_int_equal(start_at(BASE), 0);
    assert_false(heap_map_remove(BASE, NULL));
    assert_int_equal(start_at(BASE + 8), BASE + 8);
    assert_true(heap_map_remove(BASE + 8, NULL));
}

static void a_block_freed_unseen_never_stands_for_its_successor(void **state) {
    (void)state;
    add(BASE, 16);
    add(BASE, 4000);
    assert_int_equal(start_at(BASE), 0);
    assert_true(heap_map_remove(BASE, NULL));
    assert_true(heap_map_remove(BASE, NULL));
}

static bool starts_at(const struct heap_block *block, void *start) {
    return block->start == *(uintptr_t *)start;
}

static void visiting_stops_at_a_match(void **state) {
    (void)state;
    uintptr_t start = BASE + 3 * GIB + 16;
    add(start, GIB);
    assert_true(heap_map_each(starts_at, &start));
    assert_true(heap_map_remove(start, NULL));
    assert_false(heap_map_each(starts_at, &start));
}

static bool model_has_room(const struct heap_block *model, const struct heap_block *block) {
    for (size_t i = 0; i < MODEL_BLOCKS; i++)
        if (model[i].start && block->start < model[i].start + model[i].size + 32 &&
            model[i].start < block->start + block->size + 32)
            return false;
    return true;
}

static void model_check(const struct heap_block *model, uintptr_t address) {
    const struct heap_block *expected = NULL;
    for (size_t i = 0; i < MODEL_BLOCKS; i++)
        if (model[i].start && address - model[i].start < model[i].size)
            expected = &model[i];
    struct heap_block found;
    assert_int_equal(heap_map_find(address, &found), expected != NULL);
    assert_true(!expected || same(&found, expected));
}

static void agrees_with_a_naive_model(void **state) {
    (void)state;
    static struct heap_block model[MODEL_BLOCKS];
    uint64_t seed = 1;
    size_t live = 0;
    for (int step = 0; step < MODEL_STEPS; step++) {
        struct heap_block *slot = &model[next_random(&seed) % MODEL_BLOCKS];
        size_t scale = (size_t)1 << next_random(&seed) % 26;
        struct heap_block block = {.size = 1 + next_random(&seed) % scale, .family = (enum heap_family)(step % 5)};
        block.start = BASE - 32 * scale + 16 * (next_random(&seed) % (4 * scale));
        block.caller = next_random(&seed);
        if (slot->start) {
            assert_true(heap_map_remove(slot->start, &block) && same(&block, slot));
            slot->start = 0;
            live--;
        } else if (model_has_room(model, &block)) {
            heap_map_add(&block);
            *slot = block;
            live++;
        }
        model_check(model, block.start + block.size - 1);
        model_check(model, block.start - block.size + next_random(&seed) % (3 * block.size));
    }
    assert_true(live > MODEL_BLOCKS / 10);
    assert_int_equal(block_count(), live);
    for (size_t i = 0; i < MODEL_BLOCKS; i++)
        assert_true(!model[i].start || heap_map_remove(model[i].start, NULL));
}

static atomic_uint thread_mistakes;

/* The threads' blocks interleave in fresh regions, so they race to make the same tables. A block's caller repeats its
 * start and size, so a neighbour's can be checked too. */
static void *churn(void *argument) {
    uintptr_t id = (uintptr_t)argument;
    uint64_t seed = id;
    for (uintptr_t round = 0; round < THREAD_ROUNDS; round++) {
        uintptr_t row = BASE + 64 * GIB + round / 1000 * GIB;
        struct heap_block block = {.start = row + id * 1024, .size = 1 + next_random(&seed) % 1000};
        struct heap_block found;
        block.caller = block.start + block.size;
        heap_map_add(&block);
        if (heap_map_find(row + next_random(&seed) % THREADS * 1024, &found))
            thread_mistakes += found.caller != found.start + found.size;
        thread_mistakes += !heap_map_find(block.start + block.size - 1, &found) || !same(&found, &block);
        thread_mistakes += !heap_map_remove(block.start, NULL);
    }
    return NULL;
}

static void threads_do_not_disturb_each_other(void **state) {
    (void)state;
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, (void *)i), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(thread_mistakes, 0);
    assert_int_equal(block_count(), 0);
}

static void a_freed_block_is_remembered_until_its_place_is_taken(void **state) {
    (void)state;
    enum { FREER = 0x402000 };
    for (size_t size = 24; size < GIB; size *= 4) {
        struct heap_block found;
        add(BASE, size);
        assert_false(heap_map_find_freed(BASE, &found));
        assert_int_equal(heap_map_free(BASE, FREER, NULL), HEAP_RECORDED);
        assert_int_equal(heap_map_free(BASE, FREER, NULL), HEAP_UNRECORDED);
        assert_int_equal(start_at(BASE), 0);
        assert_int_equal(block_count(), 0);
        assert_true(heap_map_find_freed(BASE + size - 1, &found));
        assert_true(same(&found, &(struct heap_block){BASE, size, FREER, HEAP_FREED}));
        assert_false(heap_map_find_freed(BASE + size, &found));

        add(BASE - 64, 8 * size + 256);
        assert_int_equal(start_at(BASE), BASE - 64);
        assert_false(heap_map_find_freed(BASE, &found));
        assert_true(heap_map_remove(BASE - 64, NULL));
        heap_map_forget_freed(&(struct heap_block){.start = BASE});
        assert_false(heap_map_find_freed(BASE, &found));
    }
}

static void a_watched_block_is_live_and_says_so_once(void **state) {
    (void)state;
    for (size_t size = 24; size < GIB; size *= 4) {
        struct heap_block found;
        add(BASE, size);
        heap_map_watch(BASE);
        assert_true(heap_map_find(BASE, &found) &&
                    same(&found, &(struct heap_block){BASE, size, 0x401000, HEAP_MALLOC}));
        assert_int_equal(heap_map_free(BASE, 1, NULL), HEAP_WATCHED);
        add(BASE, size);
        assert_int_equal(heap_map_free(BASE, 1, &found), HEAP_RECORDED);
        heap_map_forget_freed(&found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_quickest_way_agrees_with_the_others),
        cmocka_unit_test(so_does_the_way_for_medium_blocks),
        cmocka_unit_test(leaves_out_what_it_cannot_describe),
        cmocka_unit_test(finds_blocks_at_the_limits_of_every_class),
        cmocka_unit_test(an_empty_block_contains_its_start),
        cmocka_unit_test(a_collision_forgets_the_older_block),
        cmocka_unit_test(a_block_freed_unseen_never_stands_for_its_successor),
        cmocka_unit_test(a_freed_block_is_remembered_until_its_place_is_taken),
        cmocka_unit_test(a_watched_block_is_live_and_says_so_once),
        cmocka_unit_test(visiting_stops_at_a_match),
        cmocka_unit_test(agrees_with_a_naive_model),
        cmocka_unit_test(threads_do_not_disturb_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
