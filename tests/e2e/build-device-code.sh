# shellcheck shell=bash
# Device code built for debugging, or linked from two files, gives the same rule and line.
# shellcheck source=mistakes.bash
. "$(dirname "$0")/mistakes.bash"

expect_all_located_with -G
expect_all_located_with -rdc=true "$e2e/programs/twice.cu"
