# shellcheck shell=bash
# A rehearsal convicts before the launch, allows for a GPU that reads host memory, and is run only when it is needed.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
program=$(build "$e2e/programs/rehearsed.cu")

guard dry_run=1:halt_on_error=1 "$program" copy
expect_status 86
expect_no_text "$out" launched
expect_report "one shallow copy" '(findings | map([.rule, .severity])) == [["shallow-copy", "error"]]'

for kind in pointer field copy; do
    guard dry_run=1:dry_run_pageable=1 "$program" "$kind"
    expect_report "one warning that it works here" \
        '(findings | map(.severity)) == ["warning"] and (findings[0].message | contains("works on this GPU"))'
    guard dry_run=1:dry_run_pageable=1:warn_pageable=0 "$program" "$kind"
    expect_status 0
    expect_report "no finding" 'findings == [] and summary.calls > 0'
done

guard verbosity=1 "$program" none
expect_clean
expect_text "$err" '\b0 launches were rehearsed'
guard verbosity=1 "$program" optional
expect_clean
expect_report "not even a note" 'findings == []'
expect_text "$err" '\b[1-4] launches were rehearsed'
