# shellcheck shell=bash
# A process that never uses CUDA prints nothing, writes nothing and loads nothing more.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

run sh -c 'ls / | wc'
cp "$out" "$work/native"
for options in '' dry_run=0 assert=1 assert=maybe no_such_option=1; do
    guard "$options" sh -c 'ls / | wc'
    expect_status 0
    cmp -s "$out" "$work/native" || fail "expected the usual output"
    expect_empty "$err"
    [[ ! -e $report ]] || fail "expected no report"
done

guard assert=1 sh -c 'exit 5'
expect_status 5

guard '' cat /proc/self/maps
expect_text "$out" '/libptrguard\.so'
expect_no_text "$out" '/lib(ptrguard-core|cuda|cupti|dw|elf|unwind|stdc\+\+)[^/]*$'
