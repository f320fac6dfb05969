# shellcheck shell=bash
# A static runtime, a shared one and per-thread streams give the same counts and the same finding.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

seen=()
for flags in '' '-cudart shared' '-cudart shared --default-stream per-thread' '--default-stream per-thread'; do
    read -ra words <<<"$flags"
    scenario=$(build "$e2e/programs/scenario.cu" "${words[@]}")
    guard '' "$scenario" clean
    expect_clean
    counts=$("$jq" -c 'select(.type == "summary") | [.calls, .launches]' "$report")
    guard '' "$scenario" error
    expect_report "one device-overflow" 'findings | map([.rule, .count]) == [["device-overflow", 1]]'
    seen+=("$counts $("$jq" 'select(.type == "finding").location.line' "$report" | tail -n 1)")
    [[ ${seen[-1]} == "${seen[0]}" ]] || fail "with '$flags', counts and line were ${seen[-1]} and not ${seen[0]}"
done
