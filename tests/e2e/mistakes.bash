# shellcheck shell=bash disable=SC2016 # the variables in single quotes are jq's
# What the tests of programs/mistakes.cu share. Each builds it in some way and holds it to the same findings.
# shellcheck source=harness.bash
. "$(dirname "${BASH_SOURCE[0]}")/harness.bash"

declare -A rule_of=(
    [by-value]=malloc-by-value
    [sizeof]=sizeof-pointer
    [header-macro]=sizeof-pointer
    [stack-overflow]=host-overflow
    [dereference]=host-deref-device
    [tail-call]=device-overflow
)

# build_mistakes [FLAG-OR-FILE...]
build_mistakes() {
    build "$e2e/programs/mistakes.cu" "$e2e/programs/mistakes.h" "$@"
}

line_of() {
    grep -n "//! $1\$" "$e2e/programs/mistakes.cu" | cut -d: -f1
}

# expect_mistake NAME COMMAND...
expect_mistake() {
    local name=$1 line
    shift
    line=$(line_of "$name")
    guard '' "$@" "$name"
    expect_report "one ${rule_of[$name]}, at line $line" '(findings | length) == 1 and
        (alarms | map([.rule, (.location.file | sub(".*/"; "")), .location.line])) == [[$rule, "mistakes.cu", $line]]' \
        --arg rule "${rule_of[$name]}" --argjson line "$line"
    expect_no_text "$err" 'compile with -g'
}

# expect_fixed NAME COMMAND...
expect_fixed() {
    guard '' "${@:2}" "$1" fixed
    expect_clean
    expect_status 0
}

# expect_all_located COMMAND...
expect_all_located() {
    local name
    for name in "${!rule_of[@]}"; do
        expect_mistake "$name" "$@"
        expect_fixed "$name" "$@"
        expect_report "no note" 'findings == []'
    done
}

# expect_all_located_with FLAG-OR-FILE...
expect_all_located_with() {
    local program
    echo "built with: $*"
    program=$(build_mistakes "$@")
    expect_all_located "$program"
}
