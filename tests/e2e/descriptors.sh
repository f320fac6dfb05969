# shellcheck shell=bash
# ptrguard leaves alone the descriptors that a program closes and reuses, and loads no C++ library into it.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

# The driver has descriptors of its own, which no program may close.
mode=dry-run
program=$(build "$e2e/programs/descriptors.c" -Xlinker --as-needed)
seq 1000 | tee "$work/data" >"$work/original"
guard '' "$program" "$work/data"
expect_status 0
expect_report "the mistake" 'findings | map(.rule) == ["device-overflow"]'
expect_empty "$out"
cmp "$work/data" "$work/original" || fail "the program's file was written to"
