# shellcheck shell=bash
# `ptrguard explain` and its errors, and that the committed manual page is what the explanations now give.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

run "$ptrguard" explain
expect_status 0
expect_text "$out" '^double-free +memory is freed twice'

run "$ptrguard" explain Shallow-Copy
expect_status 0
expect_text "$out" '^Wrong:$'
expect_text "$out" '^Fixed:$'
expect_no_text "$out" '.{81}'

for pair in shalow-copy:shallow-copy pointer_sizeof:sizeof-pointer vtable:host-vtable leaks:leak; do
    run "$ptrguard" explain "${pair%:*}"
    expect_status 2
    expect_empty "$out"
    expect_text "$err" "no rule '${pair%:*}'; did you mean '${pair#*:}'"
done

for argument in $'\e[2J\xff' '' --nonsense; do
    run "$ptrguard" explain "$argument"
    expect_status 2
    expect_no_text "$err" $'\e'
done

run "$ptrguard" explain leak bad-free
expect_status 2
expect_text "$err" 'one rule at most'

run "$ptrguard" explain --man
diff -u "$e2e/../../man/ptrguard-rules.7" "$out" ||
    fail "the manual is stale: run ptrguard explain --man >man/ptrguard-rules.7"
