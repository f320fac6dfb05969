#include "src/cli/html/parts.h"

#include <string.h>

enum { MOST_LINES = 1 + FINDING_MOST_RELATED, MOST_SOURCE_CHARACTERS = 400 };

struct line {
    const struct finding_place *at;
    const char *mark; /* "cause", "symptom" or "" */
};

struct listing {
    struct line lines[MOST_LINES];
    size_t count;
};

bool html_is_symptom(const struct finding *finding, const struct related_place *related) {
    if (!related->role)
        return false;
    /* These rules' launch is the one that came before the mistake. */
    if (strcmp(related->role, "launch") == 0)
        return finding->rule != RULE_RESULTS_OVERWRITTEN && finding->rule != RULE_STREAM_ORDER;
    /* These blame where a size was worked out, and name the copy that then ran over. */
    if (strcmp(related->role, "copy") == 0)
        return finding->rule == RULE_SIZEOF_POINTER || finding->rule == RULE_SIZE_IN_ELEMENTS;
    return strcmp(related->role, "symptom") == 0 || strcmp(related->role, "kernel") == 0;
}

static bool has_line(const struct place *place) {
    return place->file && place->line > 0;
}

static bool same_file(const struct place *a, const struct place *b) {
    return has_line(a) && has_line(b) ? strcmp(a->file, b->file) == 0 : has_line(a) == has_line(b);
}

/* Keeps each file's lines together and in order. */
static size_t position_for(const struct listing *listing, const struct place *place) {
    size_t position = listing->count;
    for (size_t i = 0; i < listing->count; i++) {
        const struct place *other = &listing->lines[i].at->place;
        if (same_file(other, place) && other->line > place->line)
            return i;
        if (same_file(other, place))
            position = i + 1;
    }
    return position;
}

static bool same_line(const struct finding_place *a, const struct finding_place *b) {
    return a == b || finding_same_place(&a->place, &b->place);
}

static void add_line(struct listing *listing, const struct finding_place *at, const char *mark) {
    for (struct line *line = listing->lines; line < listing->lines + listing->count; line++) {
        if (same_line(line->at, at)) {
            line->mark = *line->mark ? line->mark : mark;
            return;
        }
    }
    size_t position = position_for(listing, &at->place);
    struct line *slot = &listing->lines[position];
    memmove(slot + 1, slot, (listing->count++ - position) * sizeof *slot);
    *slot = (struct line){at, mark};
}

static void write_file_name(FILE *out, const struct place *place, const char *directory) {
    const char *path = has_line(place) ? place->file : "No line information: compile with -g";
    if (directory && text_starts_with(path, directory) && path[strlen(directory)] == '/')
        path += strlen(directory) + 1;
    markup_between(out, "<div class=\"file\">", path, "</div>\n");
}

static void write_code(FILE *out, const struct finding_place *at) {
    if (at->source) {
        fputs("<code>", out);
        markup_clipped(out, at->source + strspn(at->source, " \t"), MOST_SOURCE_CHARACTERS);
        fputs("</code>", out);
        return;
    }
    fputs("<i>", out);
    markup_place(out, &at->place);
    fputs(has_line(&at->place) ? " (the source was not available)</i>" : "</i>", out);
}

static void write_line(FILE *out, const struct line *line, const struct finding *finding) {
    fprintf(out, "<div class=\"line %s\"><span class=\"number\">", line->mark);
    if (has_line(&line->at->place))
        fprintf(out, "%d", line->at->place.line);
    fputs("</span><div>", out);
    write_code(out, line->at);
    bool shows_here = false;
    for (size_t i = 0; i < finding->related_count; i++) {
        const struct related_place *related = &finding->related[i];
        if (!same_line(&related->at, line->at))
            continue;
        shows_here |= html_is_symptom(finding, related);
        fputs("<p>", out);
        markup_prose(out, related->message ? related->message : related->role);
        fputs("</p>", out);
    }
    fprintf(out, "</div><span>%s%s</span></div>\n",
            line->at == &finding->location ? "<b class=\"tag cause\">cause</b> " : "",
            shows_here ? "<b class=\"tag symptom\">symptom</b>" : "");
}

void html_listing(FILE *out, const struct finding *finding, const char *directory) {
    struct listing listing = {0};
    add_line(&listing, &finding->location, "cause");
    for (size_t i = 0; i < finding->related_count; i++)
        add_line(&listing, &finding->related[i].at, html_is_symptom(finding, &finding->related[i]) ? "symptom" : "");
    fputs("<div class=\"listing\">\n", out);
    for (size_t i = 0; i < listing.count; i++) {
        const struct place *place = &listing.lines[i].at->place;
        const struct place *previous = i ? &listing.lines[i - 1].at->place : NULL;
        if (!previous || !same_file(previous, place))
            write_file_name(out, place, directory);
        else if (place->line - 1 > previous->line)
            fputs("<div class=\"skip\"></div>\n", out);
        write_line(out, &listing.lines[i], finding);
    }
    fputs("</div>\n", out);
}
