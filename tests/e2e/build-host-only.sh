# shellcheck shell=bash
# C and C++ programs that only link the runtime, and have no device code, give the same rule and line.
# shellcheck source=mistakes.bash
. "$(dirname "$0")/mistakes.bash"

expect_all_located_with -x c
expect_all_located_with -x c -O2 -cudart shared
expect_all_located_with -x c++ -O2
