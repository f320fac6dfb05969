# shellcheck shell=bash
# CTest hides its tests' output, and here even expects the failure. `ptrguard run` shows the finding all the same.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
command -v ctest >/dev/null || skip "there is no ctest"
scenario=$(build "$e2e/programs/scenario.cu")
cd "$work"
cat >CTestTestfile.cmake <<END
add_test(good "$scenario" clean)
add_test(bad "$scenario" error)
set_tests_properties(bad PROPERTIES WILL_FAIL TRUE WORKING_DIRECTORY /)
END

run "$ptrguard" run --assert --dry-run --report report.jsonl -- ctest
expect_status 86
expect_text "$out" '100% tests passed'
expect_text "$err" 'scenario\.cu:[0-9]+: error: .*\[device-overflow\]'
expect_text "$err" 'scenario error'
expect_text "$report" device-overflow
