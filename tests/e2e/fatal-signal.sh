# shellcheck shell=bash
# A program that faults still dies by its signal, after the report.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu")

for options in '' assert=1; do
    guard "$options" "$scenario" touch-device
    expect_status $((128 + 11))
    expect_text "$err" 'scenario\.cu:[0-9]+: error: .*d_values.*\[host-deref-device\]'
    expect_report "the finding and a summary" '(findings | map(.rule)) == ["host-deref-device"] and summary.errors == 1'
done

guard '' "$scenario" touch-null
expect_status $((128 + 11))
expect_report "no finding for a fault that has nothing to do with CUDA" 'findings == []'
