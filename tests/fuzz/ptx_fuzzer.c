/* Reads the text, then takes the footprint of its kernel `seed`, and rehearses it on arguments that are all suspects.
 */
#include "tests/fuzz/fuzzer.h"

#include "src/base/alloc.h"
#include "src/footprint/footprint.h"
#include "src/rehearse/rehearsal.h"

#include <assert.h>

enum { HOLDER = 0x10000000 };

static enum knowledge read_anything(void *context, enum suspect_home home, uintptr_t address, size_t size,
                                    uint64_t *value) {
    (void)context;
    (void)home;
    *value = size == sizeof *value ? HOLDER : 3;
    return (enum knowledge)(address / sizeof *value % 4);
}

static uintptr_t any_variable(void *context, const char *name) {
    (void)context;
    return (uintptr_t)(unsigned char)name[0] << 16;
}

/* Seldom, since a proof ends the rehearsal. */
static bool is_seldom_bad(void *context, size_t suspect, uintptr_t address) {
    (void)context;
    return (address + suspect) % 61 == 0;
}

static bool check_variable(const struct code_variable *variable, void *context) {
    (void)context;
    assert(variable->size);
    return false;
}

static bool is_users_file(const char *path) {
    return path[0] == '/';
}

static void check_footprint(struct ptx_program *program, const struct ptx_code *code,
                            const struct footprint_launch *launch) {
    struct footprint *footprint = footprint_create(
        &(struct footprint_kernel){program, "seed", code->parameters, code->parameter_count, is_users_file});
    if (!footprint)
        return;
    const struct footprint_view *view = footprint_of(footprint, launch);
    for (const struct footprint_access *sure = view->sure; sure < view->sure + view->sure_count; sure++) {
        assert(launch->pointers >> sure->word & 1);
        assert(sure->bytes.count <= 1 || sure->bytes.stride > sure->bytes.width);
    }
    footprint_destroy(footprint);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint64_t arguments[PTX_MOST_FRAME_BYTES / sizeof(uint64_t)] = {HOLDER, HOLDER + 64, 40, 0};
    static const struct rehearsal_suspect suspects[] = {{HOME_ARGUMENTS, 8, 0, 0, true},
                                                        {HOME_ARGUMENTS, 24, 0, 0, false},
                                                        {HOME_MEMORY, HOLDER + 8, HOLDER, 64, true}};
    static const struct launch launch = {.grid = {3, 1, 2}, .block = {32, 2, 1}};
    static struct kernel_parameter parameters[KERNEL_MOST_PARAMETERS];
    static struct rehearsal_result result;
    struct ptx_program *program = ptx_create();
    ptx_add(program, alloc_copy(data, size), size);
    const struct ptx_code *code = ptx_function(program, "seed");
    struct kernel kernel = {.mangled_name = "seed", .parameters = parameters};
    for (size_t i = 0; code && i < code->parameter_count; i++) {
        parameters[kernel.parameter_count++].place = code->parameters[i];
        kernel.argument_bytes = code->parameters[i].offset + code->parameters[i].size;
    }
    if (code)
        check_footprint(program, code,
                        &(struct footprint_launch){launch.grid, launch.block, (const unsigned char *)arguments,
                                                   kernel.argument_bytes, 3});
    ptx_each_variable((const char *)data, size, check_variable, NULL);
    rehearsal_run(&(struct rehearsal){.program = program,
                                      .kernel = &kernel,
                                      .launch = &launch,
                                      .arguments = (const unsigned char *)arguments,
                                      .suspects = suspects,
                                      .suspect_count = ARRAY_LENGTH(suspects),
                                      .read = read_anything,
                                      .variable = any_variable,
                                      .is_bad = is_seldom_bad},
                  &result);
    assert(!(result.proved & result.undecided));
    assert(code || !result.proved);
    ptx_destroy(program);
    return 0;
}
