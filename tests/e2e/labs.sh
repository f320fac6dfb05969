# shellcheck shell=bash
# Each lab's broken program shows the rule in its handout, and its solution passes with nothing to report.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
labs=$(cd "$e2e/../../examples/labs" && pwd)

for lab in "$labs"/*/; do
    rule=$(sed -n "s/^| \\[$(basename "$lab")\\].*| .\\([a-z-]*\\). |\$/\\1/p" "$labs/README.md")
    [[ -n $rule ]] || fail "expected $lab in the table of labs"
    expect_text "$lab/handout.md" "ptrguard explain $rule"
    # The cache does not look into headers that it finds by -I.
    flags=("-I$lab" "-DHEADERS=$(cat "$labs/lab.h" "$lab/driver.h" | cksum | tr -d ' ')")

    program=$(build "$lab/broken.cu" "${flags[@]}")
    guard '' "$program"
    expect_report "one $rule in broken.cu" "alarms | map([.rule, (.location.file | sub(\".*/\"; \"\"))]) == [[\"$rule\", \"broken.cu\"]]"
    expect_no_text "$out" 'every check passed'

    program=$(build "$lab/solution.cu" "${flags[@]}")
    guard assert=1:detect_leaks=1 "$program"
    expect_clean
    expect_status 0
    expect_text "$out" '^lab: every check passed$'

    # Deleting the copies silences ptrguard, so the driver must notice.
    sed '/cudaMemcpy/d' "$lab/solution.cu" >"$work/gutted.cu"
    program=$(build "$work/gutted.cu" "${flags[@]}")
    guard '' "$program"
    expect_status 1
    expect_text "$out" '^lab: FAILED: '
done
