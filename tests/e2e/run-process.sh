# shellcheck shell=bash disable=SC2016 # the variables in single quotes are an inner shell's
# `ptrguard run` stands in for its program: input, signals, time limits, and finding the library.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu")
cd "$work"
mkdir temporary
export TMPDIR=$work/temporary

expect_outcome() {
    "$jq" -es "last | .type == \"outcome\" and $1" "$report" >/dev/null || fail "expected an outcome with $1"
}

[[ $(echo typed | "$ptrguard" run cat 2>/dev/null) == typed ]] || fail "expected the input to reach the program"
run env LD_PRELOAD=libm.so.6 "$ptrguard" run printenv LD_PRELOAD
expect_text "$out" '/libptrguard\.so:libm\.so\.6$'

touch plain
printf '#!/absent\n' >no-shell && chmod +x no-shell
while IFS='|' read -r program wanted reason; do
    run "$ptrguard" run --assert --report "$report" -- "$program"
    expect_status "$wanted"
    expect_text "$err" "cannot run .*$reason"
    expect_outcome ".status == $wanted"
done <<'END'
./absent|127|No such file
no-shell|127|put \./ before
./plain|126|not executable
./temporary|126|a folder
./no-shell|126|interpreter
END

# xargs gives 125 for death by a signal, and 123 for an exit status that only looks like one.
run xargs "$ptrguard" run --dry-run --assert --report "$report" "$scenario" touch-device
expect_status 125
expect_text "$err" 'host-deref-device'
expect_outcome '.signal == 11'

mkfifo ready
"$ptrguard" run sh -c 'trap "exit 9" TERM; echo >ready; for i in $(seq 200); do sleep 0.1; done' 2>"$err" &
read -r <ready
kill -TERM $!
status=0
wait $! || status=$?
expect_status 9

# The harness takes 124 for a hang, so a shell prints the status.
run sh -c '"$@"; echo $?' - "$ptrguard" run --timeout 0.5 --label slow --report "$report" -- \
    sh -c 'trap "" TERM; (setsid sleep 60 & echo $! >orphan); sleep 60'
expect_text "$out" '^124$'
expect_text "$err" 'timed out after 0.5 s'
expect_outcome '.timed_out and .label == "slow"'
! kill -0 "$(<orphan)" 2>/dev/null || fail "a descendant outlived the time limit"

core=${lib%/*}/ptrguard/libptrguard-core.so
[[ -f $core ]] || core=${lib%/*}/libptrguard-core.so
mkdir -p prefix/bin prefix/lib/ptrguard
cp "$ptrguard" prefix/bin/ && cp "$lib" prefix/lib/ && cp "$core" prefix/lib/ptrguard/
for prefix in moved 'with space' with:colon; do
    mv prefix "$prefix"
    ln -sf "$prefix/bin/ptrguard" link
    run ./link run --dry-run --assert "$scenario" error
    expect_status 86
    mv "$prefix" prefix
done
rm prefix/lib/libptrguard.so
run prefix/bin/ptrguard run true
expect_status 2
expect_text "$err" 'cannot find libptrguard\.so'

[[ -z $(ls -A temporary) ]] || fail "expected no temporary file to be left"
