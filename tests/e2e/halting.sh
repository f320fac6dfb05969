# shellcheck shell=bash
# halt_on_error and abort_on_error stop at the first error, and the report is whole.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu")

expect_halted() {
    expect_status "$1"
    expect_text "$out" '^begin$'
    expect_no_text "$out" '^(fill|end)'
    expect_report "the finding and a summary" '(findings | map(.rule)) == ["device-overflow"] and summary.errors == 1'
}

guard halt_on_error=1 "$scenario" error
expect_halted 86
guard halt_on_error=1:exitcode=9 "$scenario" error
expect_halted 9
guard abort_on_error=1 "$scenario" error
expect_halted $((128 + 6))

guard halt_on_error=1:abort_on_error=1 "$scenario" clean
expect_clean
guard dry_run=1:halt_on_error=1 "$scenario" warning
expect_status 0
expect_text "$out" '^end$'
