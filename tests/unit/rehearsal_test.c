#include "src/rehearse/rehearsal.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define HOST ((uintptr_t)0x5500 << 32)
#define DEVICE ((uintptr_t)0x7000 << 32)

enum outcome { NOT_REACHED, UNDECIDED, PROVED };
enum { FLAG_OFFSET = 8 };

/* The device allocation holds the host pointer, then a flag that is set. Nothing is known of the rest. */
static enum knowledge allocation_knowledge;

/* Of the kernel: its second parameter's alignment, and the directives after its parameters. */
static int alignment = 8;
static const char *heading = "";

static enum knowledge read_memory(void *context, enum suspect_home home, uintptr_t address, size_t size,
                                  uint64_t *value) {
    (void)context;
    (void)size;
    *value = address == DEVICE ? HOST : 1;
    return home == HOME_MEMORY && address - DEVICE <= FLAG_OFFSET ? allocation_knowledge : KNOWLEDGE_NONE;
}

static uintptr_t no_variable(void *context, const char *name) {
    (void)context;
    (void)name;
    return 0;
}

static bool is_bad(void *context, size_t suspect, uintptr_t address) {
    (void)context;
    (void)suspect;
    return address >> 32 == HOST >> 32;
}

/* `body` finds the host pointer in %bad, the device pointer in %good, and `number` in %n. */
static enum outcome rehearse(const char *body, uint64_t number, struct rehearsal_suspect suspect) {
    char *text = NULL;
    int size = asprintf(&text,
                        ".version 7.0\n.target sm_75\n.address_size 64\n"
                        ".visible .entry k(.param .u64 a, .param .align %d .b8 b[8], .param .u64 c) %s {\n"
                        ".reg .b64 %%bad, %%good, %%n, %%x, %%y;\n.reg .b32 %%i, %%j;\n.reg .pred %%p, %%q;\n"
                        "ld.param.u64 %%bad, [a];\nld.param.u64 %%good, [b];\nld.param.u64 %%n, [c];\n%s\nret;\n}\n",
                        alignment, heading, body);
    assert_true(size > 0);
    struct ptx_program *program = ptx_create();
    ptx_add(program, text, (size_t)size);
    assert_non_null(ptx_function(program, "k"));
    const uint64_t arguments[] = {HOST, DEVICE, number};
    struct kernel_parameter parameters[] = {{.place = {0, 8}}, {.place = {8, 8}}, {.place = {16, 8}}};
    const struct kernel kernel = {
        .mangled_name = "k", .parameters = parameters, .parameter_count = 3, .argument_bytes = sizeof arguments};
    const struct launch launch = {.grid = {4, 1, 1}, .block = {32, 1, 1}};
    struct rehearsal_result result;
    rehearsal_run(&(struct rehearsal){program, &kernel, &launch, (const unsigned char *)arguments, &suspect, 1, NULL,
                                      read_memory, no_variable, is_bad, NULL, 0, false},
                  &result);
    ptx_destroy(program);
    return result.proved & 1 ? PROVED : result.undecided & 1 ? UNDECIDED : NOT_REACHED;
}

static enum outcome of_argument(const char *body, uint64_t number) {
    allocation_knowledge = KNOWLEDGE_NONE;
    return rehearse(body, number, (struct rehearsal_suspect){.home = HOME_ARGUMENTS, .spoils_any_offset = true});
}

static enum outcome of_stored(const char *body, enum knowledge knowledge) {
    allocation_knowledge = knowledge;
    return rehearse(body, 0, (struct rehearsal_suspect){HOME_MEMORY, DEVICE, DEVICE, 64, true});
}

static void only_an_access_is_blamed(void **state) {
    (void)state;
    assert_int_equal(of_argument("ld.u32 %i, [%bad+4];", 0), PROVED);
    assert_int_equal(of_argument("atom.add.u32 %i, [%bad], 1;", 0), PROVED);
    assert_int_equal(of_argument("st.u64 [%good], %bad; prefetch.global.L2 [%bad];", 0), NOT_REACHED);
}

static void guards_are_followed(void **state) {
    const char *by_argument = "setp.eq.u64 %p, %n, 0; @%p bra END; st.u32 [%bad], 1; END:";
    const char *by_thread = "mov.u32 %i, %tid.x; cvt.u64.u32 %x, %i; setp.ge.u64 %p, %x, %n; @%p st.u32 [%bad], 1;";
    (void)state;
    assert_int_equal(of_argument(by_argument, 0), NOT_REACHED);
    assert_int_equal(of_argument(by_argument, 1), PROVED);
    assert_int_equal(of_argument(by_thread, 31), PROVED);
    assert_int_equal(of_argument(by_thread, 32), NOT_REACHED);
}

static void an_unknown_branch_decides_nothing_until_its_paths_meet(void **state) {
    (void)state;
#define ON_DATA "ld.u32 %i, [%good]; setp.eq.u32 %p, %i, 0; "
    assert_int_equal(of_argument(ON_DATA "@%p bra END; st.u32 [%bad], 1; END:", 0), UNDECIDED);
    assert_int_equal(of_argument(ON_DATA "@%p bra END; st.u32 [%good], 1; END: st.u32 [%bad], 1;", 0), PROVED);
    assert_int_equal(of_argument(ON_DATA "@%p exit; st.u32 [%bad], 1;", 0), UNDECIDED);
    assert_int_equal(of_argument(ON_DATA "@%p mov.u64 %bad, %good; st.u32 [%bad], 1;", 0), UNDECIDED);
}

static void an_index_does_not_excuse_a_host_pointer_but_a_relocation_may(void **state) {
    const char *by_argument = "add.s64 %x, %bad, %n; st.u32 [%x], 1;";
    (void)state;
#define THEN_STORE "add.s64 %x, %bad, %y; st.u32 [%x], 1;"
    assert_int_equal(of_argument(by_argument, 4), PROVED);
    assert_int_equal(of_argument(by_argument, DEVICE - HOST), NOT_REACHED);
    assert_int_equal(of_argument("ld.u32 %i, [%good]; mul.wide.s32 %y, %i, 4; " THEN_STORE, 0), PROVED);
    assert_int_equal(of_argument("ld.u32 %y, [%good]; shl.b64 %y, %y, 20; " THEN_STORE, 0), UNDECIDED);
    assert_int_equal(of_argument("ld.u64 %y, [%good]; " THEN_STORE, 0), UNDECIDED);
}

/* A variable with no initial value has one writer, and still keeps what an earlier round gave it. */
static void a_skipped_assignment_in_a_loop_is_not_taken_as_made(void **state) {
    (void)state;
    assert_int_equal(of_argument("mov.u64 %y, %good; mov.u32 %j, 0; AGAIN: " ON_DATA "@%p mov.u64 %x, %y;"
                                 "mov.u64 %y, %bad; add.u32 %j, %j, 1; setp.lt.u32 %q, %j, 2; @%q bra AGAIN;"
                                 "st.u32 [%x], 1;",
                                 0),
                     UNDECIDED);
}

static void long_loops_and_unknown_instructions_end_without_a_guess(void **state) {
    const char *at_round = "mov.u64 %x, 0; AGAIN: add.u64 %x, %x, 1; setp.eq.u64 %p, %x, %n; @%p st.u32 [%bad], 1;"
                           "setp.lt.u64 %q, %x, 1000000; @%q bra AGAIN;";
    (void)state;
    assert_int_equal(of_argument(at_round, 100), PROVED);
    assert_int_equal(of_argument(at_round, 2000000), UNDECIDED);
    assert_int_equal(of_argument("novel.b64 %x, %bad; st.u32 [%x], 1;", 0), UNDECIDED);
    assert_int_equal(of_argument("novel.b32 %i, [%bad];", 0), UNDECIDED);
}

static void a_stored_pointer_is_blamed_only_while_nothing_can_have_changed_it(void **state) {
    (void)state;
#define FOLLOW "ld.u64 %x, [%good]; st.u32 [%x], 1;"
    assert_int_equal(of_stored(FOLLOW, KNOWLEDGE_CERTAIN), PROVED);
    assert_int_equal(of_stored(FOLLOW, KNOWLEDGE_STALE), UNDECIDED);
    assert_int_equal(of_stored("st.u32 [%good+8], 0; " FOLLOW, KNOWLEDGE_CERTAIN), PROVED);
    assert_int_equal(of_stored("st.u32 [%good+4], 0; " FOLLOW, KNOWLEDGE_CERTAIN), UNDECIDED);
    assert_int_equal(of_stored("bar.sync 0; " FOLLOW, KNOWLEDGE_CERTAIN), UNDECIDED);
    assert_int_equal(of_stored("st.u64 [%good], %good; " FOLLOW, KNOWLEDGE_CERTAIN), UNDECIDED);
    assert_int_equal(of_stored("ld.u32 %i, [%good+8]; setp.eq.u32 %p, %i, 1; @%p ret; " FOLLOW, KNOWLEDGE_CERTAIN),
                     NOT_REACHED);
}

static void a_parameter_is_found_wherever_the_gpu_puts_it(void **state) {
    const char *by_last = "setp.eq.u64 %p, %n, 7; @%p st.u32 [%bad], 1;";
    (void)state;
    for (alignment = 128; alignment > 8; alignment /= 2) {
        assert_int_equal(of_argument(by_last, 7), PROVED);
        assert_int_equal(of_argument(by_last, 6), NOT_REACHED);
    }
}

static void the_heading_overrides_the_shape_of_the_launch(void **state) {
    const char *unless_size_is = "mov.u32 %i, %ntid.x; mov.u32 %j, %nctaid.x; mul.wide.u32 %x, %i, %j;"
                                 "setp.ne.u64 %p, %x, %n; @%p st.u32 [%bad], 1;";
    (void)state;
    assert_int_equal(of_argument(unless_size_is, 4 * 32), NOT_REACHED);
    heading = ".reqntid 128 .reqnctapercluster 2, 1, 1";
    assert_int_equal(of_argument(unless_size_is, 4 * 128), NOT_REACHED);
    heading = ".blocksareclusters .reqntid 128, 1, 1 .reqnctapercluster 2";
    assert_int_equal(of_argument(unless_size_is, 4 * 2 * 128), NOT_REACHED);
    assert_int_equal(of_argument(unless_size_is, 4 * 128), PROVED);
    heading = ".blocksareclusters .reqntid 128";
    assert_int_equal(of_argument(unless_size_is, 0), UNDECIDED);
    heading = "";
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_access_is_blamed),
        cmocka_unit_test(guards_are_followed),
        cmocka_unit_test(an_unknown_branch_decides_nothing_until_its_paths_meet),
        cmocka_unit_test(an_index_does_not_excuse_a_host_pointer_but_a_relocation_may),
        cmocka_unit_test(a_skipped_assignment_in_a_loop_is_not_taken_as_made),
        cmocka_unit_test(long_loops_and_unknown_instructions_end_without_a_guess),
        cmocka_unit_test(a_stored_pointer_is_blamed_only_while_nothing_can_have_changed_it),
        cmocka_unit_test(a_parameter_is_found_wherever_the_gpu_puts_it),
        cmocka_unit_test(the_heading_overrides_the_shape_of_the_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
