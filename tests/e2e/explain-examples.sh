# shellcheck shell=bash
# Each rule's wrong example, as `ptrguard explain` prints it, gives that rule and no other; its fixed one gives nothing.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

mapfile -t rules < <("$ptrguard" explain | awk 'NF == 0 { exit } { print $1 }')
((${#rules[@]} == $(grep -c '^RULE(' "$e2e/../../src/report/rules.def"))) || fail "expected every rule in the list"

# example RULE HEADING
example() {
    "$ptrguard" explain "$1" | awk -v heading="$2:" '/^[^ ]/ { inside = $0 == heading; next } inside' | cut -c5-
}

# All the examples under a heading as one program, which runs the one that its argument names.
combine() {
    local rule
    echo '#include <cstring>'
    for rule in "${rules[@]}"; do example "$rule" "$1"; done | sed -n '/^#include/p'
    for rule in "${rules[@]}"; do
        echo "namespace ${rule//-/_} {"
        example "$rule" "$1" | sed '/^#include/d; s/^int main()/void example()/'
        echo "}"
    done
    echo 'int main(int, char **argv) {'
    for rule in "${rules[@]}"; do echo "    if (!strcmp(argv[1], \"$rule\")) ${rule//-/_}::example();"; done
    echo '}'
}

combine Wrong >"$work/wrong-examples.cu"
combine Fixed >"$work/fixed-examples.cu"
wrong=$(build "$work/wrong-examples.cu")
fixed=$(build "$work/fixed-examples.cu")

usual_mode=$mode
for rule in "${rules[@]}"; do
    mode=$usual_mode
    case $rule in
    misaligned-access | kernel-deadlock | kernel-stack-overflow)
        options='' mode=cpu
        ;;
    wrong-device) options=devices=2 mode=cpu ;;
    leak) options=detect_leaks=1 ;;
    results-overwritten | results-not-fetched) options=strict=1 ;;
    *) options= ;;
    esac
    guard "$options" "$wrong" "$rule"
    expect_report "one finding, of $rule" "alarms | map(.rule) == [\"$rule\"]"

    guard "$options:detect_leaks=1" "$fixed" "$rule"
    expect_clean
    expect_status 0
    expect_report "not even a note or a gap" 'findings == [] and gaps == []'
done
