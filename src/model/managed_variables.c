#include "src/model/managed_variables.h"

#include "src/base/hash.h"
#include "src/base/text.h"
#include "src/footprint/footprint.h"
#include "src/site/program/ownership.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), MOST_WORDS = 63 };

struct extended_kernel {
    const struct kernel *kernel;
    struct footprint *footprint; /* null if it cannot be followed */
    size_t first_word, word_count;
    struct managed_variable variables[MOST_WORDS]; /* from `first_word` on; with no start on a GPU */
    UT_hash_handle hh;
};

bool managed_variables_exist(void) {
    return world.managed_variables && world.managed_variables->exist();
}

static int word_of_variable(void *context, const struct ptx_symbol *symbol) {
    struct extended_kernel *extended = context;
    if (!symbol->is_managed)
        return -1;
    struct managed_variable variable = {text_intern(symbol->name), 0, symbol->size};
    for (size_t word = extended->first_word; word < extended->word_count; word++)
        if (extended->variables[word].name == variable.name)
            return (int)word;
    if (extended->word_count == MOST_WORDS)
        return -1;
    if (world.managed_variables)
        world.managed_variables->find(symbol->name, 0, &variable);
    extended->variables[extended->word_count] = variable;
    return (int)extended->word_count++;
}

static const struct extended_kernel *extend(struct kernel *kernel) {
    static struct extended_kernel *known;
    static struct parameter_place places[KERNEL_MOST_PARAMETERS];
    struct extended_kernel *extended = NULL;
    HASH_FIND_PTR(known, &kernel, extended);
    if (extended)
        return extended;
    extended = alloc_zeroed(1, sizeof *extended);
    extended->kernel = kernel;
    extended->first_word = extended->word_count = (kernel->argument_bytes + WORD - 1) / WORD;
    HASH_ADD_PTR(known, kernel, extended);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        places[i] = kernel->parameters[i].place;
    struct footprint_kernel code = {.program = kernel_ptx(kernel),
                                    .name = kernel->mangled_name,
                                    .parameters = places,
                                    .parameter_count = kernel->parameter_count,
                                    .is_users_file = ownership_file_is_users,
                                    .word_of_variable = word_of_variable,
                                    .context = extended};
    if (code.program && extended->first_word <= MOST_WORDS)
        extended->footprint = footprint_create(&code);
    return extended;
}

static uint64_t pointer_words(const struct extended_kernel *extended, const struct reach *reach) {
    uint64_t words = ((uint64_t)1 << extended->word_count) - ((uint64_t)1 << extended->first_word);
    for (const struct link *link = reach->links; link < reach->links + reach->count && !link->holder; link++)
        words |= link->offset % WORD == 0 ? (uint64_t)1 << link->offset / WORD : 0;
    return words;
}

static const struct footprint_view *view_of(const struct extended_kernel *extended, const struct call_facts *facts,
                                            uint64_t words[MOST_WORDS]) {
    for (size_t word = 0; word < extended->word_count; word++)
        words[word] = extended->variables[word].start;
    memcpy(words, facts->arguments, facts->kernel->argument_bytes);
    const struct launch *shape = &facts->event->launch;
    struct footprint_launch launch = {shape->grid, shape->block, (const unsigned char *)words,
                                      extended->word_count * WORD, pointer_words(extended, facts->reach)};
    return footprint_of(extended->footprint, &launch);
}

bool managed_variables_may_set_flag(const struct call_facts *facts) {
    const struct extended_kernel *extended = extend(facts->kernel);
    if (!extended->footprint || extended->word_count == MOST_WORDS)
        return true;
    uint64_t words[MOST_WORDS];
    const struct footprint_pointer *pointer = view_of(extended, facts, words)->pointers;
    pointer +=
        __builtin_popcountll(pointer_words(extended, facts->reach)) - (extended->word_count - extended->first_word);
    for (size_t word = extended->first_word; word < extended->word_count; word++, pointer++) {
        struct offset_range written = pointer->may_write;
        bool is_small = extended->variables[word].size <= WORK_FLAG_BYTES ||
                        (uint64_t)written.end - (uint64_t)written.start <= WORK_FLAG_BYTES;
        if (written.start < written.end && is_small)
            return true;
    }
    return false;
}

void managed_variables_each_touch(struct call_facts *facts,
                                  void (*visit)(struct call_facts *facts, const struct touch *touch,
                                                const struct managed_variable *variable)) {
    const struct extended_kernel *extended = extend(facts->kernel);
    if (!extended->footprint)
        return;
    uint64_t words[MOST_WORDS];
    const struct footprint_view *view = view_of(extended, facts, words);
    for (const struct footprint_access *sure = view->sure; sure < view->sure + view->sure_count; sure++) {
        struct managed_variable variable;
        if (!sure->bytes.count || !world.managed_variables->find(NULL, words[sure->word], &variable))
            continue;
        struct touch touch = {.bytes = sure->bytes,
                              .name = facts->kernel->mangled_name,
                              .block_start = variable.start,
                              .stack = caller_stack(&facts->caller),
                              .kind = TOUCH_KERNEL,
                              .reads = sure->site->reads,
                              .writes = sure->site->writes,
                              .is_ordered = sure->site->is_ordered,
                              .is_shared = true};
        touch.bytes.start += (int64_t)(words[sure->word] - variable.start);
        if (touch.bytes.start >= 0 && byte_runs_end(&touch.bytes) <= (int64_t)variable.size)
            visit(facts, &touch, &variable);
    }
}
