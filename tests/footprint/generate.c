#include "tests/footprint/generate.h"

#include "src/base/alloc.h"

#include <stdbool.h>

enum { MOST_LOOPS = 2, MOST_NESTING = 3, MOST_OPERATORS = 2 };

#define PICK(choices) ((choices)[random_below(ARRAY_LENGTH(choices))])

struct scope {
    FILE *out;
    unsigned loops, nesting, operators;
};

static uint64_t state;

void random_seed(uint64_t seed) {
    state = seed;
}

unsigned random_below(unsigned limit) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return (unsigned)(state >> 33) % limit;
}

/* In a form, $e is an expression, $l a leaf, $c a condition, $s statements, $b a loop's body, $i the counter of the
 * loop that is being written and $k a small number. */
static const char *const leaves[] = {"GID", "GID", "ROW", "(int)threadIdx.x", "(int)blockIdx.x", "n", "m",
                                     "s",   "$k",  "at"};
static const char *const expressions[] = {
    "($e + $e)",     "($e + $e)",         "($e - $e)",      "($e * $k)",
    "($e * m + $e)", "($l * $l)",         "($e / $k)",      "($e % $k)",
    "($e / m)",      "($e % m)",          "($e >> 2)",      "($e << 1)",
    "($e & 7)",      "($e & ~3)",         "($e | 1)",       "($e ^ $l)",
    "min($e, $e)",   "max($e, $e)",       "abs($e)",        "(short)$e",
    "data[$e]",      "(unsigned char)$e", "($c ? $e : $e)", "(int)((unsigned)$e / $k)",
    "(~$e)",         "($e & 0x15)",       "($e + $l)",      "(int)((unsigned)$e % m)"};
static const char *const conditions[] = {"$e < $e",
                                         "$e < n",
                                         "$e >= $l",
                                         "$e == $l",
                                         "$e != $l",
                                         "$e <= $l",
                                         "($c && $c)",
                                         "($c || $c)",
                                         "GID < n",
                                         "data[$l] > 3",
                                         "!($c)",
                                         "(unsigned)$e < (unsigned)$l",
                                         "(size_t)$e > (size_t)n"};
static const char *const simple_statements[] = {"sum += in[$e];",
                                                "sum += in[$e];",
                                                "out[$e] = sum;",
                                                "out[$e] = sum;",
                                                "out[(unsigned)$e] = sum;",
                                                "put(out, $e, sum);",
                                                "sum += View{in, m}.at($e, $e);",
                                                "sum += by_value(View{in + $l, n}, $e);",
                                                "sum += *next; next += $l;",
                                                "at += $l;",
                                                "at = $e;",
                                                "advance(at, $l);",
                                                "few[$e & 3] = $e; at = few[$l & 3];",
                                                "sum += ($c ? in : data)[$e];",
                                                "if ($c) return;"};
static const char *const jumps[] = {"if ($c) break;", "if ($c) continue;", "if ($c) { out[$e] = sum; break; }"};
static const char *const branches[] = {"if ($c) { $s }", "if ($c) { $s } else { $s }"};
static const char *const loops[] = {"for (int $i = $e; $i < $l; $i++) { $b }",
                                    "for (int $i = 0; $i < m; $i++) { $b }",
                                    "for (int $i = GID; $i < n; $i += gridDim.x * blockDim.x) { $b }",
                                    "for (int $i = $l; $i <= $e; $i += $k) { $b }",
                                    "for (int $i = $l; $i > $l; $i -= $k) { $b }",
                                    "for (int $i = m; $i != 0; $i--) { $b }",
                                    "for (int $i = $l; $i > 0; $i /= 2) { $b }",
                                    "for (int $i = $l; $i < m && $c; $i++) { $b }",
                                    "for (int $i = threadIdx.x; (size_t)$i < (size_t)n; $i += blockDim.x) { $b }",
                                    "{ int $i = $l; do { $b } while (++$i < $l); }"};

static void write_form(struct scope scope, const char *form);

static void write_leaf(struct scope scope) {
    if (scope.loops && random_below(3) == 0)
        fprintf(scope.out, "i%u", random_below(scope.loops));
    else
        write_form(scope, PICK(leaves));
}

static void write_statements(struct scope scope) {
    scope.nesting++;
    scope.operators = 0;
    for (unsigned count = 1 + random_below(3); count > 0; count--) {
        unsigned kind = scope.nesting < MOST_NESTING ? random_below(8) : 4 + random_below(4);
        if (kind < 2 && scope.loops < MOST_LOOPS)
            write_form(scope, PICK(loops));
        else if (kind < 4)
            write_form(scope, PICK(branches));
        else if (kind == 4 && scope.loops)
            write_form(scope, PICK(jumps));
        else
            write_form(scope, PICK(simple_statements));
        fputc('\n', scope.out);
    }
}

static void write_part(struct scope scope, char part) {
    bool may_nest = scope.operators++ < MOST_OPERATORS;
    switch (part) {
    case 'e': write_form(scope, may_nest && random_below(3) ? PICK(expressions) : "$l"); break;
    case 'l': write_leaf(scope); break;
    case 'c': write_form(scope, may_nest ? PICK(conditions) : "$l < $l"); break;
    case 'i': fprintf(scope.out, "i%u", scope.loops); break;
    case 'k': fprintf(scope.out, "%u", 1 + random_below(6)); break;
    default: scope.loops += part == 'b'; write_statements(scope);
    }
}

static void write_form(struct scope scope, const char *form) {
    for (; *form; form++) {
        if (*form == '$')
            write_part(scope, *++form);
        else
            fputc(*form, scope.out);
    }
}

void generate_kernels(FILE *out, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        fprintf(out, "KERNEL(random_%u) {\n", i);
        write_form((struct scope){.out = out}, "int sum = 0, at = s, few[4] = {}; const int *next = in;\n"
                                               "$s out[$l] = sum; }\n");
    }
}
