# shellcheck shell=bash
# Each example shows the rule that it is named after, is silent once fixed, and is in the table.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

for example in "$e2e"/../../examples/*.cu; do
    rule=$(basename "$example" .cu)
    expect_text "${example%/*}/README.md" "^\\| .*$rule\\.cu"
    program=$(build "$example")
    guard '' "$program"
    expect_report "one $rule" "findings | map(.rule) == [\"$rule\"]"
    program=$(build "$example" -DFIXED)
    guard '' "$program"
    expect_clean
    expect_report "no note" 'findings == []'
done
