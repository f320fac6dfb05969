# shellcheck shell=bash
# Optimised or not, kernels that never follow their suspect go unblamed, and common kernels that do are all convicted.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

for flag in -lineinfo -G; do
    innocent=$(build "$e2e/programs/innocent-kernels.cu" "$flag")
    for suspect in host null; do
        guard '' "$innocent" "$suspect"
        expect_clean
        expect_report "no note where the arguments settle it" \
            'findings | all(.message | test("kernel .(by_(flag|count|enum|template)|only_printed|biased)") | not)'
    done
    guard dry_run=1 "$(build "$e2e/programs/guilty-kernels.cu" "$flag")"
    expect_report "seven errors" '(findings | map([.rule, .severity])) == [range(7) | ["kernel-host-pointer", "error"]]'
done
