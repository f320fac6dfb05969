# shellcheck shell=bash
# Every CUDA process says what was found and how much was checked.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu")

guard '' "$scenario" clean
expect_clean
expect_text "$err" '^ptrguard: no findings in [0-9]+ calls and 1 launch\b'
expect_report "the calls counted once each" 'summary | .calls >= 4 and .calls <= 5 and .launches == 1'
[[ $mode != gpu ]] || expect_no_text "$err" 'dry run'

guard '' "$scenario" error
expect_text "$err" '^ptrguard: 1 error\b.* in [0-9]+ calls'

guard dry_run=1 "$scenario" clean
tail -n 1 "$err" >"$work/last-line"
expect_text "$work/last-line" '^ptrguard: .*no kernel'
