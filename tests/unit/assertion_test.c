#include "preload/front/assertion.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void an_assertion_run_fails(void **state) {
    (void)state;
    assert_int_equal(assertion_unchecked_status("assert=1", 0), 87);
    assert_int_equal(assertion_unchecked_status("quiet=1:assert=Yes", 3), 87);
    assert_int_equal(assertion_unchecked_status("report='a b',assert=\"on\" color=never", 0), 87);
    assert_int_equal(assertion_unchecked_status("report=/a/path/that/is/longer/than/any/boolean:assert=TRUE", 0), 87);
}

static void other_runs_keep_their_status(void **state) {
    (void)state;
    assert_int_equal(assertion_unchecked_status(NULL, 3), 3);
    assert_int_equal(assertion_unchecked_status("", 0), 0);
    assert_int_equal(assertion_unchecked_status("assert=1:assert=0", 0), 0);
    assert_int_equal(assertion_unchecked_status("report='x:assert=1'", 0), 0);
    assert_int_equal(assertion_unchecked_status("asserts=1", 0), 0);
    assert_int_equal(assertion_unchecked_status("assert=1:allow_incomplete=1", 0), 0);
    assert_int_equal(assertion_unchecked_status("assert=1", 77), 77);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_assertion_run_fails),
        cmocka_unit_test(other_runs_keep_their_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
