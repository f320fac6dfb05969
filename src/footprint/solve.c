#include "src/footprint/solve.h"

#include "src/footprint/evaluate.h"

#include <string.h>

enum { MOST_BOXES = 96, MOST_CUTS = 48 };

/* No allocation is this large, and sums of such offsets cannot overflow. */
#define MOST_OFFSET ((wide)1 << 56)

struct task {
    struct box box;
    bool is_sample; /* part of a box whose *may* has been recorded */
};

/* Accesses that are made under one condition share their boxes. */
struct group {
    const struct summary_access *first, *end;
    struct task tasks[MOST_BOXES];
    size_t task_count;
};

struct solver {
    struct summary *summary;
    struct evaluator evaluator;
    struct solution *out;
    uint64_t overwritten; /* the words that have no `possible_use` */
};

static uint64_t pointers_of(const struct solver *solver, const struct summary_access *access) {
    return summary_pointers_of(solver->summary, access) & (solver->evaluator.launch->pointers | FOOTPRINT_ANY_POINTER);
}

static bool is_global(const struct solver *solver, const struct summary_access *access) {
    return !access->has_other_home || pointers_of(solver, access);
}

static void widen(struct offset_range *range, struct offset_range more) {
    bool is_empty = range->start >= range->end;
    range->start = is_empty || more.start < range->start ? more.start : range->start;
    range->end = is_empty || more.end > range->end ? more.end : range->end;
}

static void note_may(struct solver *solver, const struct summary_access *access, unsigned word,
                     struct offset_range range) {
    if (access->site.reads)
        widen(&solver->out->by_word[word].may_read, range);
    if (access->site.writes)
        widen(&solver->out->by_word[word].may_write, range);
    if (access->site.writes && access->own_fate != FATE_USED)
        solver->overwritten |= (uint64_t)1 << word;
}

static void note_may_anywhere(struct solver *solver, const struct summary_access *access) {
    struct footprint_view *view = &solver->out->view;
    uint64_t pointers = pointers_of(solver, access);
    bool is_stored = pointers & FOOTPRINT_ANY_POINTER;
    bool is_astray = (!pointers && !access->has_other_home) || (is_stored && solver->summary->has_managed_variable);
    view->reads_stored |= is_stored && access->site.reads;
    view->writes_stored |= is_stored && access->site.writes;
    view->writes_far |= !is_stored && access->site.writes && !access->has_other_home &&
                        solver->summary->terms.items[access->address].origins & FROM_WIDE_LOAD;
    view->reads_anything |= is_astray && access->site.reads;
    view->writes_anything |= is_astray && access->site.writes;
    for (pointers &= ~FOOTPRINT_ANY_POINTER; pointers; pointers &= pointers - 1)
        note_may(solver, access, (unsigned)__builtin_ctzll(pointers), (struct offset_range){INT64_MIN, INT64_MAX});
}

/* False unless the address is known to lie near one of the pointers. */
static bool find_offset(struct solver *solver, const struct summary_access *access, struct affine *out) {
    if (access->is_vague || access->has_other_home || pointers_of(solver, access) & FOOTPRINT_ANY_POINTER)
        return false;
    struct affine address = *evaluate(&solver->evaluator, access->address);
    int64_t pointer = 0;
    if (!address.base)
        return false;
    memcpy(&pointer, solver->evaluator.launch->arguments + (size_t)(address.base - 1) * WORD_BYTES, sizeof pointer);
    address.start -= pointer;
    *out = affine_as(&solver->evaluator.box, &address, (struct ptx_type){64, true, false});
    struct range range = affine_range(&solver->evaluator.box, out);
    return range.least > -MOST_OFFSET && range.most < MOST_OFFSET;
}

static enum value_fate fate_of(struct solver *solver, const struct summary_access *access, struct advice *advice) {
    for (enum value_fate fate = FATE_USED; access->site.reads && fate > FATE_UNKNOWN; fate--) {
        if (!access->fate_when[fate])
            continue;
        const struct affine *holds = evaluate(&solver->evaluator, access->fate_when[fate]);
        if (is_true(holds))
            return fate;
        *advice = advice_better(*advice, holds->advice);
    }
    return FATE_UNKNOWN;
}

static bool may_have_fate(struct solver *solver, const struct summary_access *access, enum value_fate least) {
    for (enum value_fate fate = least; fate <= FATE_USED; fate++)
        if (access->fate_when[fate] && !is_false(evaluate(&solver->evaluator, access->fate_when[fate])))
            return true;
    return false;
}

static bool is_in_first_round(const struct box *box, unsigned level, struct advice *advice) {
    for (size_t axis = AXIS_COUNTER; axis < AXIS_COUNT; axis++)
        if (box->first[axis])
            return false;
    for (size_t axis = AXIS_COUNTER; axis < AXIS_COUNT; axis++)
        if (box->extent[axis]) {
            *advice = (struct advice){1, (unsigned char)axis, REMEDY_CUT};
            return false;
        }
    return level <= MOST_COUNTERS;
}

static struct advice advice_for(struct solver *solver, const struct summary_access *access) {
    struct advice advice = {0};
    uint64_t pointers = pointers_of(solver, access);
    if (access->is_vague || access->has_other_home || !pointers || pointers & FOOTPRINT_ANY_POINTER)
        return advice;
    if (access->written_in_earlier_rounds & pointers & ~access->written_before)
        is_in_first_round(&solver->evaluator.box, access->level, &advice);
    advice = advice_better(evaluate(&solver->evaluator, access->address)->advice, advice);
    fate_of(solver, access, &advice);
    return advice;
}

static bool is_copied(struct solver *solver, const struct summary_access *read, const struct affine *offset) {
    struct affine target;
    return read->copied_by && find_offset(solver, read + read->copied_by, &target) && target.start == offset->start &&
           !target.slack && !offset->slack && affine_are_parallel(&target, offset);
}

static void note_sure(struct solver *solver, const struct summary_access *access, const struct affine *offset) {
    uint64_t pointers = pointers_of(solver, access);
    bool has_one_pointer = __builtin_popcountll(pointers) == 1 && pointers != FOOTPRINT_ANY_POINTER;
    if (!offset && (!has_one_pointer || access->is_vague || access->has_other_home))
        return;
    const struct box *box = &solver->evaluator.box;
    struct advice unused = {0};
    struct footprint_access sure = {.site = &access->site,
                                    .word = offset ? offset->base - 1U : (unsigned)__builtin_ctzll(pointers)};
    if (access->site.reads) {
        sure.fate = fate_of(solver, access, &unused);
        sure.is_copied = offset && is_copied(solver, access, offset);
        bool is_dropped = access->fate_when[FATE_USED] && !may_have_fate(solver, access, FATE_MOVED);
        sure.stored_into = is_dropped ? 0 : access->stored_into;
        sure.written_before = access->written_before;
        if (!is_in_first_round(box, access->level, &unused))
            sure.written_before |= access->written_in_earlier_rounds;
    }
    runs_add(&solver->out->sure, sure, box, offset && !offset->slack ? offset : NULL);
}

static void note_possible_use(struct solver *solver, const struct summary_access *access) {
    uint64_t pointers = pointers_of(solver, access);
    bool has_one_pointer = __builtin_popcountll(pointers) == 1 && pointers != FOOTPRINT_ANY_POINTER;
    if (!has_one_pointer || !access->site.reads || access->has_other_home)
        return;
    const struct access_site **site = &solver->out->by_word[__builtin_ctzll(pointers)].possible_use;
    if ((!*site || (*site)->is_optional || access->site.writes) && may_have_fate(solver, access, FATE_STAGED))
        *site = &access->site;
}

static void note_access(struct solver *solver, const struct summary_access *access, const struct task *task,
                        bool is_sure) {
    struct affine offset;
    bool is_near = find_offset(solver, access, &offset);
    if (is_sure)
        note_sure(solver, access, is_near ? &offset : NULL);
    if (task->is_sample)
        return;
    note_possible_use(solver, access);
    if (!is_near) {
        note_may_anywhere(solver, access);
        return;
    }
    struct range range = affine_range(&task->box, &offset);
    note_may(solver, access, offset.base - 1U,
             (struct offset_range){(int64_t)range.least, (int64_t)range.most + access->site.size});
}

static void cut(struct group *group, struct task task, struct advice advice) {
    struct task *parts = &group->tasks[group->task_count];
    group->task_count += 2;
    parts[0] = parts[1] = task;
    parts[0].box.extent[advice.axis] = advice.at - 1;
    parts[1].box.first[advice.axis] += advice.at;
    parts[1].box.extent[advice.axis] -= advice.at;
}

/* The ends are where a kernel runs out of its blocks: the last and first block, then thread, then round. */
static void sample_ends(struct group *group, struct task task) {
    static const size_t kinds[][2] = {
        {AXIS_BLOCK, AXIS_COUNTER}, {AXIS_THREAD, AXIS_BLOCK}, {AXIS_COUNTER, AXIS_COUNT}};
    struct task ends[2] = {{task.box, true}, {task.box, true}};
    bool has_pinned = false;
    for (size_t kind = 0; kind < 3 && !has_pinned; kind++)
        for (size_t axis = kinds[kind][0]; axis < kinds[kind][1] && !(has_pinned && axis > AXIS_COUNTER); axis++) {
            has_pinned |= task.box.extent[axis] != 0;
            ends[0].box.first[axis] += task.box.extent[axis];
            ends[0].box.extent[axis] = ends[1].box.extent[axis] = 0;
        }
    for (size_t i = 0; has_pinned && i < 2 && group->task_count < MOST_BOXES; i++)
        group->tasks[group->task_count++] = ends[i];
}

static void solve_box(struct solver *solver, struct group *group, struct task task, bool may_divide) {
    evaluator_enter(&solver->evaluator, &task.box);
    const struct affine *reached = evaluate(&solver->evaluator, group->first->reached);
    if (is_false(reached))
        return;
    struct advice advice = reached->advice;
    for (const struct summary_access *access = group->first; is_true(reached) && access < group->end; access++)
        if (advice.remedy != REMEDY_CUT)
            advice = advice_better(advice, advice_for(solver, access));
    if (may_divide && advice.remedy == REMEDY_CUT &&
        group->task_count + 2 <= (task.is_sample ? MOST_BOXES : MOST_CUTS)) {
        cut(group, task, advice);
        return;
    }
    for (const struct summary_access *access = group->first; access < group->end; access++)
        if (is_global(solver, access))
            note_access(solver, access, &task, is_true(reached));
    runs_end_box(&solver->out->sure, &task.box);
    solver->evaluator.steps += (size_t)(group->end - group->first) * (1 + solver->out->sure.count / 8);
    if (may_divide && advice.remedy)
        sample_ends(group, task);
}

static void give_up(struct solver *solver, const struct group *group) {
    for (const struct summary_access *access = group->first; access < group->end; access++)
        note_may_anywhere(solver, access);
}

/* Cuts may use up a group's time before any of them is sure of anything. Single threads in their first round need no
 * cuts: the very first, the last of its block, and the very last. */
static void sample_corners(struct solver *solver, struct group *group) {
    const struct footprint_launch *launch = solver->evaluator.launch;
    struct task corner = {.is_sample = true};
    solve_box(solver, group, corner, false);
    for (size_t axis = 0; axis < 3; axis++)
        corner.box.first[AXIS_THREAD + axis] = (int64_t)launch->block[axis] - 1;
    solve_box(solver, group, corner, false);
    for (size_t axis = 0; axis < 3; axis++)
        corner.box.first[AXIS_BLOCK + axis] = (int64_t)launch->grid[axis] - 1;
    solve_box(solver, group, corner, false);
}

static void solve_group(struct solver *solver, struct group *group, size_t step_limit) {
    const struct footprint_launch *launch = solver->evaluator.launch;
    struct task *whole = &group->tasks[0];
    *whole = (struct task){0};
    for (size_t axis = 0; axis < 3; axis++) {
        whole->box.extent[AXIS_THREAD + axis] = (int64_t)launch->block[axis] - 1;
        whole->box.extent[AXIS_BLOCK + axis] = (int64_t)launch->grid[axis] - 1;
    }
    for (size_t level = 0; level < group->first->level && level < MOST_COUNTERS; level++)
        whole->box.extent[AXIS_COUNTER + level] = MOST_ROUNDS;
    group->task_count = 1;
    for (size_t i = 0; i < group->task_count; i++) {
        bool has_time = solver->evaluator.steps < step_limit;
        if (has_time || !group->tasks[i].is_sample)
            solve_box(solver, group, group->tasks[i], has_time);
    }
    if (solver->evaluator.steps >= step_limit || group->task_count + 2 > MOST_BOXES)
        sample_corners(solver, group);
}

/* Returns whether it is of any interest. */
static bool find_group(const struct solver *solver, const struct summary_access *first, struct group *group) {
    const struct summary_access *end = solver->summary->accesses + solver->summary->access_count;
    bool has_global = false;
    group->first = group->end = first;
    for (; group->end < end && group->end->reached == first->reached && group->end->level == first->level; group->end++)
        has_global |= is_global(solver, group->end);
    return has_global;
}

size_t solve_launch(struct summary *summary, const struct footprint_launch *launch, size_t most_steps,
                    struct solution *out) {
    enum { LEAST_SHARE = 4 };
    static struct group group;
    struct solver solver = {summary, {.terms = &summary->terms, .launch = launch}, out, 0};
    out->view =
        (struct footprint_view){.escaping = summary->escaping_words & (launch->pointers | FOOTPRINT_ANY_POINTER),
                                .reads_anything = summary->reads_anything,
                                .writes_anything = summary->writes_anything,
                                .may_communicate = summary->may_communicate};
    out->sure.count = 0;
    memset(out->by_word, 0, sizeof out->by_word);
    for (size_t i = 0; i < summary->access_count; i = (size_t)(group.end - summary->accesses)) {
        if (!find_group(&solver, &summary->accesses[i], &group))
            continue;
        size_t steps = solver.evaluator.steps;
        if (steps >= most_steps)
            give_up(&solver, &group);
        else
            solve_group(&solver, &group, steps + (most_steps - steps) / LEAST_SHARE);
    }
    for (uint64_t words = solver.overwritten; words; words &= words - 1)
        out->by_word[__builtin_ctzll(words)].possible_use = NULL;
    return solver.evaluator.steps;
}
