# shellcheck shell=bash
# cupti=0 watches a shared runtime through the shim, and admits that it cannot see a static one.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
[[ $mode == gpu ]] || skip "needs a GPU"

scenario=$(build "$e2e/programs/scenario.cu" -cudart shared)
guard cupti=0:assert=1 "$scenario" error
expect_status 86

scenario=$(build "$e2e/programs/scenario.cu" -cudart static)
guard cupti=0:assert=1 "$scenario" error
expect_status 87
expect_report "the gap unwatched" 'gaps == ["unwatched"]'
