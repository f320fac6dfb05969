# shellcheck shell=bash
# Where the text and the records go, and what the records hold.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu")

guard "log_path='$work/text'" "$scenario" repeat
expect_empty "$err"
[[ $(grep -c '\[device-overflow\]' "$work/text") == 1 ]] || fail "expected the finding once in the log"
expect_report "five repeats as one finding" 'findings | map(.count) == [5]'
expect_report "a run record first" '.[0] | .type == "run" and .format == 1 and .command[1] == "repeat" and .pid > 0'
expect_report "one run id" 'map(.run) | unique | length == 1'
expect_report "a fingerprint" 'findings[0].fingerprint | length > 0'

mkdir "$work/named"
pattern="$work/named/%q{JOB}-%h-%p-%%"
JOB=nightly guard "report='$pattern.jsonl':log_path='$pattern.log'" "$scenario" error
pid=$(cat "$work"/named/*.jsonl | "$jq" 'select(.type == "run").pid')
for suffix in jsonl log; do
    expect_text "$work/named/nightly-$(uname -n)-$pid-%.$suffix" 'device-overflow'
done

guard '' sh -c "'$scenario' clean; '$scenario' error"
expect_report "two whole runs in one file" \
    'map(select(.type == "summary")) | map(.errors) == [0, 1] and .[0].run != .[1].run'

guard "report='$work/new/folder/report'" "$scenario" clean
expect_text "$work/new/folder/report" '"summary"'

touch "$work/file"
guard "assert=1:report='$work/file/report'" "$scenario" clean
expect_status 87
expect_text "$err" 'report-lost'
expect_text "$out" '^end$'
