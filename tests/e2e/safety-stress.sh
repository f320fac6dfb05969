# shellcheck shell=bash
# Threads that share buffers get no false finding and lose no true one; nor do random correct calls get any.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
stress=$(build "$e2e/programs/stress.cu")
line=$(grep -n '//! overflow' "$e2e/programs/stress.cu" | cut -d: -f1)

guard '' "$stress" threads 200
expect_status 0
expect_report "16 threads' 10 overflows, and nothing else" \
    "findings | map([.rule, .location.line, .count]) == [[\"device-overflow\", $line, 160]]"
expect_report "every call and launch" 'summary.calls == 8 + 16 * (200 * 4 + 10) and summary.launches == 16 * 200'

for seed in 1 2 3; do
    guard '' "$stress" random "$seed"
    expect_status 0
    expect_clean
done
