# shellcheck shell=bash
# Beside other allocators, AddressSanitizer and gdb, whichever of them are installed.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
hazards=$(build "$e2e/programs/hazards.cu")
[[ $mode == gpu ]] || dry=dry_run=1:

expect_overflow_found() {
    expect_text "$out" '^done$'
    expect_report "the host overflow" 'findings | map(.rule) == ["host-overflow"]'
}

for allocator in $(/sbin/ldconfig -p | awk '/libjemalloc.so.2|libtcmalloc_minimal.so.4/ { print $NF }'); do
    for name in fork throw host-overflow; do
        run env "LD_PRELOAD=$lib:$allocator" "PTRGUARD_OPTIONS=${dry:-}report='$report'" "$hazards" "$name"
        if [[ $name == host-overflow ]]; then expect_overflow_found; else expect_clean; fi
    done
    run env "LD_PRELOAD=$allocator:$lib" "PTRGUARD_OPTIONS=${dry:-}report='$report'" "$hazards" plain
    expect_clean
    expect_text "$err" 'first in LD_PRELOAD'
done

if [[ -f $("${NVCC_CCBIN:-g++}" -print-file-name=libasan.so) ]]; then
    # CUDA maps memory where ASan keeps a gap.
    guard '' env ASAN_OPTIONS=protect_shadow_gap=0:detect_leaks=0:replace_intrin=0 \
        "$(build "$e2e/programs/hazards.cu" -Xcompiler -fsanitize=address)" host-overflow
    expect_overflow_found
fi

if command -v gdb >/dev/null; then
    run gdb -q -nx -batch -ex "set exec-wrapper env LD_PRELOAD=$lib PTRGUARD_OPTIONS=${dry:-}abort_on_error=1" \
        -ex run -ex 'backtrace 40' --args "$hazards" host-overflow
    expect_text "$out" 'SIGABRT'
    expect_text "$out" ' in overruns_heap_block .*hazards.cu'
fi

guard '' "$hazards" host-overflow
expect_overflow_found
