# shellcheck shell=bash disable=SC2154,SC2016 # the harness sets jq, out and ptrguard; jq has variables too
# Writes report records by hand, for the tests of `ptrguard report`. Each MEMBERS is a jq object that overrides.

# run_record RUN [MEMBERS]
run_record() {
    "$jq" -nc --arg run "$1" '{type: "run", run: $run, format: 1, version: "0.1.0", pid: 7, host: "n1",
        command: ["./app"], mode: "gpu", cwd: "/src"}'" + ${2:-null}"
}

# finding_record RUN ID LINE [MEMBERS]
finding_record() {
    "$jq" -nc --arg run "$1" --argjson id "$2" --argjson line "$3" '{type: "finding", run: $run, id: $id, count: 1,
        rule: "double-free", severity: "error", message: "freed twice", fix: "Free it once.", fingerprint: "aa",
        location: {file: "/src/main.cu", line: $line, function: "main"}}'" + ${4:-null}"
}

# summary_record RUN [MEMBERS]
summary_record() {
    "$jq" -nc --arg run "$1" '{type: "summary", run: $run, errors: 0, warnings: 0, calls: 4, launches: 1, status: 0,
        gaps: []}'" + ${2:-null}"
}

# report_gives STATUS ARGUMENT...
report_gives() {
    run "$ptrguard" report "${@:2}"
    expect_status "$1"
}

# expect_json WHAT FILTER [JQ-ARGUMENT...]: of the last command's output.
expect_json() {
    "$jq" --exit-status "${@:3}" "$2" "$out" >/dev/null || fail "expected $1"
}
