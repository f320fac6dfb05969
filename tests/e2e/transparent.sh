# shellcheck shell=bash
# The program's output and status, and what a bad call returns, are its own.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu")

guard '' "$scenario" clean 3
expect_status 3
[[ $(<"$out") == $'begin\nend' ]] || fail "expected the program's two lines"

guard '' "$scenario" error
expect_status 0
[[ $(<"$out") == $'begin\nfill: cudaErrorInvalidValue\nend' ]] || fail "expected the runtime's own error"

if [[ $mode == gpu ]]; then
    for name in clean error unmodelled; do
        run "$scenario" "$name" 3
        cp "$out" "$work/native"
        guard '' "$scenario" "$name" 3
        expect_status 3
        cmp -s "$out" "$work/native" || fail "expected what it prints without ptrguard"
    done
fi
