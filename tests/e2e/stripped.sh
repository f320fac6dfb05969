# shellcheck shell=bash
# A stripped static runtime cannot be dry-run, which is said. On a GPU it is watched as usual.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu" -cudart static -Xlinker --strip-all)

guard dry_run=1:assert=1 "$scenario" error
expect_status 87
expect_text "$err" 'stripped'
expect_report "the gap unwatched" 'gaps | index("unwatched") != null'

if [[ $mode == gpu ]]; then
    guard assert=1 "$scenario" error
    expect_status 86
    expect_report "a finding with no line" 'findings | map([.rule, .location.line]) == [["device-overflow", null]]'
fi
