# shellcheck shell=bash
# Optimised builds, whose helpers are inlined, give the same rule and line: PIE or not, DWARF 4 or 5.
# shellcheck source=mistakes.bash
. "$(dirname "$0")/mistakes.bash"

expect_all_located_with -O2 -Xcompiler -gdwarf-5,-fPIE,-pie
expect_all_located_with -O3 -Xcompiler -gdwarf-4,-fno-PIE,-no-pie
