/* Reads the text as a file, then takes it for a function's name: the line suggested for that must suppress it. */
#include "tests/fuzz/fuzzer.h"

#include "src/base/alloc.h"
#include "src/report/suppression.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void read_as_file(const char *bytes, size_t size, const struct finding *finding) {
    struct suppressions suppressions = {0};
    struct text messages = {0};
    bool good = suppressions_parse(&suppressions, "fuzz", bytes, size, &messages);
    assert(good == (messages.length == 0));
    assert(!strchr(text_string(&messages), '\033'));
    assert(!suppressions_match(&suppressions, finding) || suppressions.count);
    suppressions_release(&suppressions);
    text_release(&messages);
}

static void paste_suggestion(const struct finding *finding) {
    struct suppressions suppressions = {0};
    struct text line = {0};
    struct text messages = {0};
    suppression_suggest(&line, finding);
    bool good = suppressions_parse(&suppressions, "fuzz", text_string(&line), line.length, &messages);
    assert(good && suppressions.count == 1 && suppressions_match(&suppressions, finding));
    suppressions_release(&suppressions);
    text_release(&line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *name = alloc_substring((const char *)data, size);
    struct finding finding = {.rule = RULE_LEAK, .location.place.function = name};
    read_as_file((const char *)data, size, &finding);
    paste_suggestion(&finding);
    free(name);
    return 0;
}
