/* The calls around an order finding's two accesses, stream by stream. */
#include "src/cli/html/parts.h"

/* Names are interned. */
static size_t lane_index(const char *const *lanes, size_t count, const char *lane) {
    size_t index = 0;
    while (index < count && lanes[index] != lane)
        index++;
    return index;
}

static void write_step(FILE *out, const struct timeline_step *step, const struct place *cause) {
    fprintf(out, "<div class=\"step%s\">", step->is_access ? " cause" : "");
    markup_prose(out, step->label);
    fputs(" <span class=\"place\">", out);
    if (step->place.line > 0 && step->place.file == cause->file)
        fprintf(out, "line %d", step->place.line);
    else
        markup_place(out, &step->place);
    fputs("</span></div>", out);
}

void html_timeline(FILE *out, const struct finding *finding) {
    const struct timeline_step *end = finding->timeline + finding->step_count;
    const char *lanes[FINDING_MOST_STEPS];
    size_t count = 0;
    for (const struct timeline_step *step = finding->timeline; step < end; step++)
        if (lane_index(lanes, count, step->lane) == count)
            lanes[count++] = step->lane;
    fputs("<div class=\"timeline\"><h4>Timeline</h4><table><thead><tr>", out);
    for (size_t i = 0; i < count; i++) {
        fputs("<th scope=\"col\">", out);
        markup_prose(out, lanes[i]);
        fputs("</th>", out);
    }
    fputs("</tr></thead><tbody>\n", out);
    for (const struct timeline_step *step = finding->timeline; step < end; step++) {
        fputs("<tr>", out);
        for (size_t i = 0; i < count; i++) {
            fputs("<td>", out);
            if (lanes[i] == step->lane)
                write_step(out, step, &finding->location.place);
            fputs("</td>", out);
        }
        fputs("</tr>\n", out);
    }
    fputs(
        "</tbody></table><p class=\"legend\">Calls in the order that they were made. Nothing makes the second red one "
        "wait for the first.</p></div>\n",
        out);
}
