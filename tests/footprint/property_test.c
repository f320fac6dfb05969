/* Holds footprints against execution, on random launches of kernels that nvcc builds with and without -G: *must* is
 * inside what was touched, and that is inside *may*. PTRGUARD_TEST_SEED chooses other kernels and launches. */
#include "src/base/alloc.h"
#include "src/base/text.h"
#include "src/footprint/footprint.h"
#include "tests/footprint/generate.h"
#include "tests/footprint/trace.h"

#include <inttypes.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { RANDOM_KERNELS = 80, LAUNCHES = 24, INT = sizeof(int32_t) };

struct build {
    char *text;
    struct ptx_program *analysed, *executed;
    struct exec_module *module;
};

struct observation {
    const char *name;
    struct trial trial;
    const struct footprint_view *view;
    struct touched touched[POINTER_COUNT];
};

static struct build builds[2];
static uint64_t seed = 1;

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static void compile(const char *source, const char *flag, struct build *out) {
    const char *folder = text_intern_printf("%s/tests/footprint", setting("srcdir", "."));
    const char *ptx = text_intern_printf("%s.ptx", source);
    const char *command[] = {
        setting("NVCC", "nvcc"), "-w", "-ptx", "-arch=compute_80", flag, "-I", folder, "-o", ptx, source, NULL};
    pid_t child = 0;
    int status = 0;
    assert_int_equal(posix_spawnp(&child, command[0], NULL, NULL, (char **)command, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    FILE *file = fopen(ptx, "r");
    size_t room = 0;
    assert_non_null(file);
    assert_true(getdelim(&out->text, &room, '\0', file) > 0);
    fclose(file);
    unlink(ptx);
    out->analysed = ptx_create();
    out->executed = ptx_create();
    ptx_add(out->analysed, alloc_string(out->text), strlen(out->text));
    ptx_add(out->executed, alloc_string(out->text), strlen(out->text));
    out->module = exec_module_create(out->executed, NULL, NULL);
}

static int build_kernels(void **state) {
    (void)state;
    char source[] = "footprint-XXXXXX.cu";
    FILE *file = fdopen(mkstemps(source, strlen(".cu")), "w");
    assert_non_null(file);
    seed = strtoull(setting("PTRGUARD_TEST_SEED", "1"), NULL, 10);
    random_seed(seed);
    fputs("#include \"idioms.cu\"\n", file);
    generate_kernels(file, RANDOM_KERNELS);
    assert_int_equal(fclose(file), 0);
    compile(source, "-O3", &builds[0]);
    compile(source, "-G", &builds[1]);
    if (!getenv("PTRGUARD_TEST_SEED")) /* whoever chooses a seed wants to read its kernels */
        unlink(source);
    return 0;
}

static int release_kernels(void **state) {
    (void)state;
    for (struct build *build = builds; build < builds + ARRAY_LENGTH(builds) && build->module; build++) {
        exec_module_destroy(build->module);
        ptx_destroy(build->analysed);
        ptx_destroy(build->executed);
        free(build->text);
    }
    return 0;
}

static void expect(bool holds, const struct observation *seen, const char *what, size_t pointer, int64_t offset) {
    const struct trial *trial = &seen->trial;
    for (size_t i = 0; !holds && i < seen->view->sure_count; i++) {
        const struct footprint_access *sure = &seen->view->sure[i];
        print_message("pointer %u: %" PRId64 " runs of %" PRId64 " bytes, %" PRId64 " apart, from %" PRId64 "\n",
                      sure->word, sure->bytes.count, sure->bytes.width, sure->bytes.stride, sure->bytes.start);
    }
    if (!holds)
        fail_msg("seed %" PRIu64 ", %s<<<(%u,%u,%u), (%u,%u,%u)>>> n=%d m=%d s=%d: %s, at byte %" PRId64
                 " of pointer %zu",
                 seed, seen->name, trial->grid[0], trial->grid[1], trial->grid[2], trial->block[0], trial->block[1],
                 trial->block[2], trial->arguments.n, trial->arguments.m, trial->arguments.s, what, offset, pointer);
}

static struct offset_range may_of(const struct observation *seen, size_t pointer) {
    const struct footprint_pointer *may = &seen->view->pointers[pointer];
    return pointer == POINTER_OUT ? may->may_write : may->may_read;
}

static bool is_sure(const struct observation *seen, size_t pointer, int64_t offset) {
    for (size_t i = 0; i < seen->view->sure_count; i++) {
        const struct byte_runs *runs = &seen->view->sure[i].bytes;
        bool is_within = runs->count && offset >= runs->start && offset < byte_runs_end(runs);
        if (seen->view->sure[i].word == pointer && is_within &&
            (runs->count == 1 || (offset - runs->start) % runs->stride < runs->width))
            return true;
    }
    return false;
}

static void check_sound(const struct observation *seen) {
    const struct footprint_view *view = seen->view;
    for (const struct footprint_access *sure = view->sure; sure < view->sure + view->sure_count; sure++) {
        const struct touched *touched = &seen->touched[sure->word];
        expect(touched->count > 0, seen, "nothing was touched", sure->word, 0);
        expect(sure->site->writes == (sure->word == POINTER_OUT), seen, "the wrong kind of access", sure->word, 0);
        for (int64_t run = 0; run < sure->bytes.count; run++)
            for (int64_t at = 0; at < sure->bytes.width; at += INT) {
                int64_t offset = sure->bytes.start + run * sure->bytes.stride + at;
                expect(trace_has(touched, offset), seen, "must was not touched", sure->word, offset);
            }
    }
    for (size_t pointer = 0; pointer < POINTER_COUNT; pointer++) {
        const struct touched *touched = &seen->touched[pointer];
        struct offset_range may = may_of(seen, pointer);
        for (size_t i = 0; i < touched->count; i++)
            expect(touched->offsets[i] >= may.start && touched->offsets[i] < may.end, seen, "outside may", pointer,
                   touched->offsets[i]);
    }
}

static void check_ends(const struct observation *seen) {
    for (size_t pointer = POINTER_IN; pointer <= POINTER_OUT; pointer++) {
        const struct touched *touched = &seen->touched[pointer];
        for (size_t i = 0; i<touched->count; i += touched->count> 1 ? touched->count - 1 : 1)
            expect(is_sure(seen, pointer, touched->offsets[i]), seen, "an end is not sure", pointer,
                   touched->offsets[i]);
    }
}

static void check_exact(const struct observation *seen) {
    for (size_t pointer = POINTER_IN; pointer <= POINTER_OUT; pointer++) {
        const struct touched *touched = &seen->touched[pointer];
        struct offset_range may = may_of(seen, pointer);
        bool is_tight = touched->count
                            ? may.start == touched->offsets[0] && may.end == touched->offsets[touched->count - 1] + INT
                            : may.start >= may.end;
        expect(is_tight, seen, "may is too wide", pointer, may.end);
        for (size_t i = 0; i < touched->count; i++)
            expect(is_sure(seen, pointer, touched->offsets[i]), seen, "not sure", pointer, touched->offsets[i]);
    }
}

static void check_fate(const struct observation *seen) {
    static const char *const names[] = {"fate_unknown", "fate_moved", "fate_staged", "fate_used"};
    expect(is_sure(seen, POINTER_IN, 0), seen, "not sure", POINTER_IN, 0);
    for (size_t i = 0; i < seen->view->sure_count; i++) {
        const struct footprint_access *sure = &seen->view->sure[i];
        if (sure->word == POINTER_IN)
            expect(strstr(seen->name, names[sure->fate]) != NULL, seen, names[sure->fate], POINTER_IN,
                   sure->bytes.start);
    }
}

static size_t sure_ends, touched_pointers;

static void count_sure(const struct observation *seen) {
    for (size_t pointer = POINTER_IN; pointer <= POINTER_OUT; pointer++) {
        const struct touched *touched = &seen->touched[pointer];
        touched_pointers += touched->count > 0;
        sure_ends += touched->count && is_sure(seen, pointer, touched->offsets[touched->count - 1]);
    }
}

static struct trial random_trial(void) {
    static const uint32_t widths[] = {1, 2, 7, 8, 32, 48, 64};
    bool is_flat = random_below(2);
    struct trial trial = {{1 + random_below(5), is_flat ? 1 : 1 + random_below(3), is_flat ? 1 : 1 + random_below(2)},
                          {widths[random_below(ARRAY_LENGTH(widths))], is_flat ? 1 : 1 + random_below(3),
                           is_flat ? 1 : 1 + random_below(2)},
                          {.n = (int32_t)random_below(random_below(2) ? 300 : 20),
                           .m = 1 + (int32_t)random_below(13),
                           .s = (int32_t)random_below(5)}};
    for (size_t i = 0; i < POINTER_COUNT; i++)
        trial.arguments.pointers[i] = trace_pointer(i, random_below(64));
    return trial;
}

static bool is_users_file(const char *path) {
    return path != NULL;
}

/* Each launch is asked about twice, with other pointers first, so that the answer that is checked is a remembered one.
 * Returns how many launches ran to their end. */
static unsigned try_kernel(const struct build *build, const char *name, void (*check)(const struct observation *)) {
    enum ptx_reading why = PTX_ABSENT;
    const struct exec_kernel *kernel = exec_module_kernel(build->module, name, &why);
    assert_non_null(kernel);
    const struct exec_kernel_needs *needs = exec_kernel_needs(kernel);
    struct footprint *footprint = footprint_create(&(struct footprint_kernel){
        build->analysed, name, needs->parameters, needs->parameter_count, .is_users_file = is_users_file});
    if (!footprint)
        fail_msg("seed %" PRIu64 ": %s has no footprint", seed, name);
    unsigned finished = 0;
    for (unsigned i = 0; i < LAUNCHES; i++) {
        struct observation seen = {
            text_intern_printf("%s%s", name, build == builds ? "" : " -G"), random_trial(), NULL, {{0}}};
        struct trial moved = seen.trial;
        struct footprint_launch launch = {moved.grid, moved.block, (const unsigned char *)&moved.arguments,
                                          sizeof moved.arguments, (1 << POINTER_COUNT) - 1};
        moved.arguments.pointers[i % POINTER_COUNT] += 4096;
        footprint_of(footprint, &launch);
        launch.arguments = (const unsigned char *)&seen.trial.arguments;
        seen.view = footprint_of(footprint, &launch);
        if (!trace_run(kernel, &seen.trial, seen.touched))
            continue;
        finished++;
        check_sound(&seen);
        check(&seen);
    }
    footprint_destroy(footprint);
    return finished;
}

static void try_kernels(const char *prefix, void (*check)(const struct observation *)) {
    const char *heading = text_intern_printf(".entry %s", prefix);
    unsigned tried = 0;
    unsigned finished = 0;
    for (const struct build *build = builds; build < builds + ARRAY_LENGTH(builds); build++)
        for (const char *at = build->text; (at = strstr(at, heading)); tried += LAUNCHES) {
            at += strlen(".entry ");
            finished += try_kernel(build, text_intern_printf("%.*s", (int)strcspn(at, "("), at), check);
        }
    print_message("%u of %u launches were compared\n", finished, tried);
    assert_true(finished > tried * 3 / 4);
}

static void common_kernels_are_exact(void **state) {
    (void)state;
    try_kernels("exact_", check_exact);
}

static void awkward_kernels_are_sure_of_their_ends(void **state) {
    (void)state;
    try_kernels("ends_", check_ends);
}

static void values_have_their_fates(void **state) {
    (void)state;
    try_kernels("fate_", check_fate);
}

static void random_kernels_stay_between_must_and_may(void **state) {
    (void)state;
    try_kernels("random_", count_sure);
    print_message("the highest byte was sure for %zu of %zu pointers\n", sure_ends, touched_pointers);
    assert_true(sure_ends > touched_pointers / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(common_kernels_are_exact),
        cmocka_unit_test(awkward_kernels_are_sure_of_their_ends),
        cmocka_unit_test(values_have_their_fates),
        cmocka_unit_test(random_kernels_stay_between_must_and_may),
    };
    return cmocka_run_group_tests(tests, build_kernels, release_kernels);
}
