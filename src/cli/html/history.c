#include "src/base/alloc.h"
#include "src/cli/html/parts.h"

#include <string.h>

/* A report holds no times, so order comes from what must precede what, and otherwise from the line numbers. */
enum stage { STAGE_ALLOCATED, STAGE_FREED, STAGE_USED, STAGE_SHOWN };

struct step {
    const struct place *place;
    enum stage stage;
    const char *title;
    const char *mark; /* "cause", "symptom" or "" */
    const struct picture_row *row;
};

struct history {
    struct step steps[1 + FINDING_MOST_RELATED + FINDING_MOST_ROWS];
    size_t count;
};

static const struct {
    const char *role;
    enum stage stage;
    const char *title;
} roles[] = {
    {"allocation", STAGE_ALLOCATED, "Allocated"},
    {"host-allocation", STAGE_ALLOCATED, "Allocated"},
    {"free", STAGE_FREED, "Freed"},
    {"copy", STAGE_USED, "Copied"},
    {"fill", STAGE_USED, "Filled"},
    {"launch", STAGE_USED, "Given to a kernel"},
    {"kernel", STAGE_USED, "Used by the kernel"},
    {"symptom", STAGE_USED, "It goes wrong"},
};

/* Steps on one line are one step, under the first title. */
static void add_step(struct history *history, struct step step) {
    for (struct step *other = history->steps; other < history->steps + history->count; other++) {
        if (finding_same_place(other->place, step.place) && (other->row == NULL || step.row == NULL)) {
            other->mark = *other->mark ? other->mark : step.mark;
            return;
        }
    }
    history->steps[history->count++] = step;
}

static bool is_in_history(const struct history *history, const struct picture_row *row) {
    for (size_t i = 0; i < history->count; i++)
        if (finding_same_place(history->steps[i].place, &row->origin_place) && history->steps[i].row->size == row->size)
            return true;
    return false;
}

static void add_origins(struct history *history, const struct finding *finding) {
    for (const struct picture_row *row = finding->picture; row < finding->picture + finding->row_count; row++) {
        if (!row->origin || is_in_history(history, row))
            continue;
        const char *title = strcmp(row->origin, "declared") == 0 ? "Declared" : "Allocated";
        bool is_cause = finding_same_place(&row->origin_place, &finding->location.place);
        add_step(history, (struct step){&row->origin_place, STAGE_ALLOCATED, title, is_cause ? "cause" : "", row});
    }
}

static void add_related(struct history *history, const struct finding *finding, const struct related_place *related) {
    bool is_symptom = html_is_symptom(finding, related);
    bool is_cause = finding_same_place(&related->at.place, &finding->location.place);
    const char *mark = is_symptom ? "symptom" : "";
    for (size_t i = 0; related->role && i < ARRAY_LENGTH(roles); i++)
        if (strcmp(related->role, roles[i].role) == 0)
            add_step(history, (struct step){&related->at.place, is_symptom && !is_cause ? STAGE_SHOWN : roles[i].stage,
                                            roles[i].title, is_cause ? "cause" : mark, NULL});
}

static bool precedes(const struct step *a, const struct step *b) {
    bool same_function = a->place->line && a->place->file == b->place->file && a->place->function == b->place->function;
    /* An allocation need not precede the use of another block. */
    bool either_order = (a->stage == STAGE_ALLOCATED || a->stage == STAGE_USED) &&
                        (b->stage == STAGE_ALLOCATED || b->stage == STAGE_USED);
    if (same_function && (either_order || a->stage == b->stage))
        return a->place->line < b->place->line;
    return a->stage < b->stage;
}

/* By insertion, since steps in different functions have no order and must stay as they are. */
static void sort_steps(struct history *history) {
    for (size_t i = 1; i < history->count; i++) {
        struct step step = history->steps[i];
        size_t position = i;
        for (; position && precedes(&step, &history->steps[position - 1]); position--)
            history->steps[position] = history->steps[position - 1];
        history->steps[position] = step;
    }
}

static void write_step(FILE *out, const struct step *step, const struct place *cause) {
    fprintf(out, "<li class=\"%s\"><b>%s</b> <span class=\"place\">", step->mark, step->title);
    if (step->place->line > 0 && step->place->file == cause->file)
        fprintf(out, "line %d", step->place->line);
    else
        markup_place(out, step->place);
    fputs("</span>", out);
    if (step->row) {
        fputs("<p>", out);
        if (step->row->size)
            markup_count(out, step->row->size, "byte of ", "bytes of ");
        if (step->row->space != SPACE_FREED)
            fprintf(out, "%s ", space_name(step->row->space));
        fputs("memory", out);
        if (strcmp(step->row->origin, "declared") != 0)
            markup_between(out, ", by <code>", step->row->origin, "</code>");
        fputs("</p>", out);
    }
    fputs("</li>\n", out);
}

void html_history(FILE *out, const struct finding *finding) {
    struct history history = {0};
    add_origins(&history, finding);
    for (size_t i = 0; i < finding->related_count; i++)
        add_related(&history, finding, &finding->related[i]);
    add_step(&history, (struct step){&finding->location.place, STAGE_USED, "The mistake", "cause", NULL});
    sort_steps(&history);
    fputs("<div class=\"history\"><h4>History</h4><ol>\n", out);
    for (size_t i = 0; i < history.count; i++)
        write_step(out, &history.steps[i], &finding->location.place);
    fputs("</ol></div>\n", out);
}
