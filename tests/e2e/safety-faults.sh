# shellcheck shell=bash
# The program's own faults stay its own, a wrecked process still dies promptly, and wild pointers disturb nothing.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
hazards=$(build "$e2e/programs/hazards.cu")

for name in handler-before handler-after; do
    guard '' "$hazards" "$name"
    expect_text "$out" '^done$'
    expect_clean
done

for name in corrupt-heap stack-overflow; do
    started=$SECONDS
    guard '' "$hazards" "$name"
    expect_status $((128 + 11))
    ((SECONDS - started < 30)) || fail "it took too long to die"
    expect_text "$err" '^ptrguard: '
    expect_report "no finding" 'findings == []'
done

# Python's faulthandler, enabled before and after CUDA is loaded, on a host read of device memory.
if command -v python3 >/dev/null; then
    library=$(build "$e2e/programs/scenario.cu" -shared -Xcompiler -fPIC -cudart shared)
    load="p = ctypes.c_void_p(); ctypes.CDLL('$library'); ctypes.CDLL(None).cudaMalloc(ctypes.byref(p), 8)"
    for steps in "faulthandler.enable(); $load" "$load; faulthandler.enable()"; do
        guard '' python3 -c "import ctypes, faulthandler; $steps; ctypes.string_at(p, 8)"
        expect_status $((128 + 11))
        expect_text "$err" '^Fatal Python error: Segmentation fault'
        expect_report "the host's read" 'alarms | map(.rule) == ["host-deref-device"]'
    done
fi

guard '' "$hazards" wild
expect_status 0
expect_report "invalid pointers" 'alarms | map(.rule) | unique == ["invalid-pointer"]'
expect_report "no gap" 'gaps == []'
(($(grep -c '^1 1 1 errno kept 1, last error 1 then 0$' "$out") == 4)) || fail "errno or the last error changed"
