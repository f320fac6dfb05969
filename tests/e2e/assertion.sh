# shellcheck shell=bash
# What decides the exit status, with and without assert=1.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu")

# expect_exit STATUS OPTIONS ARGUMENT...
expect_exit() {
    guard "$2" "$scenario" "${@:3}"
    expect_status "$1"
}

expect_exit 0 '' error
expect_exit 3 '' error 3
expect_exit 0 assert=1 clean
expect_exit 86 assert=1 error
expect_text "$out" '^end$'
expect_exit 86 assert=YES error 3
expect_exit 42 'assert=on exitcode=42' error
expect_exit 86 assert=1,fail_on=error error
expect_exit 77 assert=1 clean 77
expect_exit 86 assert=1 error 77
expect_exit 86 assert=1:allow_incomplete=1 error
[[ $mode != gpu ]] || expect_exit 3 assert=1 clean 3

# Only a dry run gives these gaps on every machine.
mode=dry-run
expect_exit 86 assert=1 warning
expect_report "one warning" 'findings | map(.severity) == ["warning"]'
expect_exit 0 assert=1:fail_on=error warning

expect_exit 3 '' clean 3
expect_exit 87 assert=1 clean 3
expect_report "the gap stopped-early" 'gaps == ["stopped-early"]'
expect_exit 0 assert=1:allow_incomplete=1 clean 3
expect_exit 87 assert=1 unmodelled
expect_exit 0 assert=1:allow_incomplete=1 unmodelled
expect_exit 77 assert=1 unmodelled 77
