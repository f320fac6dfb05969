# shellcheck shell=bash
# The driver's launch callback goes off during a long run of one kernel, and no later launch is missed for that.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

# expect_caught SCENARIO TIMES
expect_caught() {
    guard '' "$program" "$1"
    expect_report "$2 uses after free" "alarms | all(.rule == \"use-after-free\") and (map(.count) | add) == $2"
    expect_status 0
}

for runtime in static shared; do
    program=$(build "$e2e/programs/late-launches.cu" -std=c++17 -cudart "$runtime")
    expect_caught same-line 1
    expect_caught threads 40
    if [[ $mode == gpu ]]; then
        expect_caught driver-function 1
        expect_caught driver-kernel 1
    fi
done

# Of a library's later launches only the declared pointers are read. Its name makes this one a library.
cp "$(build "$e2e/programs/late-launches.cu" -std=c++17 -shared -Xcompiler -fPIC)" "$work/libnvlate.so"
program=$work/through-library
"${CC:-gcc}" -o "$program" "$work/libnvlate.so"
expect_caught same-line 1
