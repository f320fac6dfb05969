/* A finding as text for a terminal. Pure: it reads no file and no environment, and writes nowhere. */
#ifndef PTRGUARD_REPORT_RENDER_H
#define PTRGUARD_REPORT_RENDER_H

#include "src/base/text.h"
#include "src/report/finding.h"

struct render_style {
    const char *directory; /* files under it are named relative to it; may be null */
    bool color;
    bool full_stacks;
};

void render_finding(struct text *out, const struct finding *finding, const struct render_style *style);

/* What followed from a finding that was printed earlier. `raised` says that it made the finding more severe. */
void render_symptom(struct text *out, const struct finding *finding, const struct related_place *symptom, bool raised,
                    const struct render_style *style);

#endif
