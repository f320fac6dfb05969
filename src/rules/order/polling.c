#include "src/rules/order/polling.h"

#include "src/base/alloc.h"
#include "src/base/text.h"
#include "src/site/source/file.h"

#include <ctype.h>
#include <string.h>

enum { NEARBY_LINES = 3, MOST_LINES_BACK = 2000 };

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool has_word(const char *line, const char *word) {
    size_t length = strlen(word);
    for (const char *at = line; length && (at = strstr(at, word)); at++)
        if ((at == line || !is_word_character(at[-1])) && !is_word_character(at[length]))
            return true;
    return false;
}

/* `state->done` gives `done`. */
static const char *last_name_in(const char *pointer) {
    size_t end = strcspn(pointer, "[");
    size_t start = end;
    while (start && is_word_character(pointer[start - 1]))
        start--;
    return text_intern_printf("%.*s", (int)(end - start), pointer + start);
}

/* The host's means, and not a kernel's atomicAdd. */
static bool mentions_ordered_access(const char *line) {
    static const char *const parts[] = {"atomic<", "atomic_", "Atomic", "_system(", "__sync_"};
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        if (strstr(line, parts[i]))
            return true;
    return has_word(line, "volatile") || has_word(line, "atomic");
}

static bool may_loop_until(const char *line) {
    return has_word(line, "while") || has_word(line, "do") || has_word(line, "break") || has_word(line, "goto") ||
           strstr(line, ";;");
}

static bool is_in_atomics_header(stack_id stack) {
    size_t count = 0;
    const struct place *places = stack_places(stack, &count);
    for (size_t depth = 0; depth < stack_user_depth(stack) && depth < count; depth++)
        if ((places[depth].file && strstr(places[depth].file, "atomic")) ||
            (places[depth].function && strstr(places[depth].function, "atomic")))
            return true;
    return false;
}

/* `while (!ready(flag))` has its loop in the caller. */
static bool is_in_waiting_loop(stack_id stack, bool is_like_flag) {
    size_t count = 0;
    const struct place *places = stack_places(stack, &count);
    size_t innermost = stack_user_depth(stack);
    for (size_t depth = innermost; depth < count && (is_like_flag || depth == innermost); depth++) {
        const struct place *place = &places[depth];
        int reach = is_like_flag && depth == innermost ? NEARBY_LINES : 0;
        for (int number = place->line - reach; place->user && place->line && number <= place->line + reach; number++) {
            const char *line = number > 0 ? source_line(place, number) : NULL;
            if (line && may_loop_until(line))
                return true;
        }
    }
    return false;
}

static bool may_open_loop(const char *line) {
    bool closes_loop = line[strspn(line, " \t")] == '}' && !has_word(line, "else");
    return has_word(line, "for") || has_word(line, "do") || (has_word(line, "while") && !closes_loop) ||
           has_word(line, "goto") || strstr(line, "[&") || strstr(line, "[=");
}

/* A loop that iterates until it converges queues the work again before each read, so it does not wait for it. */
static bool follows_work_directly(const struct place *read, const struct place *work) {
    bool is_in_same_function = read->file && work->file && strcmp(read->file, work->file) == 0 && read->function &&
                               work->function && strcmp(read->function, work->function) == 0;
    if (!is_in_same_function || !work->line || work->line >= read->line)
        return false;
    for (int number = work->line; number <= read->line; number++) {
        const char *line = source_line(read, number);
        if (!line || may_open_loop(line))
            return false;
    }
    return true;
}

bool polling_is_possible(stack_id stack, stack_id work, const char *pointer, bool is_like_flag) {
    const struct place *place = stack_user_place(stack);
    if (!place->line || !source_line(place, place->line))
        return is_like_flag;
    if (is_in_atomics_header(stack) ||
        (is_in_waiting_loop(stack, is_like_flag) && !follows_work_directly(place, stack_user_place(work))))
        return true;
    const char *name = pointer ? last_name_in(pointer) : NULL;
    for (int number = place->line; number > 0 && number > place->line - MOST_LINES_BACK; number--) {
        const char *line = source_line(place, number);
        bool may_concern_it = number == place->line || (name ? line && has_word(line, name) : is_like_flag);
        if (line && may_concern_it && mentions_ordered_access(line))
            return true;
    }
    return false;
}
