# shellcheck shell=bash
# The library watches programs from another major version of CUDA than the one that it was built against.
# shellcheck source=mistakes.bash
. "$(dirname "$0")/mistakes.bash"

major_of() {
    "$1" --version | sed -n 's/.*release \([0-9]*\)\..*/\1/p'
}

other=${PTRGUARD_TEST_OTHER_NVCC:-}
[[ -n $other ]] || skip "set PTRGUARD_TEST_OTHER_NVCC to the nvcc of another major version"
command -v "$other" >/dev/null || broken "PTRGUARD_TEST_OTHER_NVCC: there is no $other"
[[ $(major_of "$other") != "$(major_of "$nvcc")" ]] || skip "$other and $nvcc have the same major version"
use_compiler "$other"
for runtime in static shared; do
    expect_all_located_with -cudart "$runtime"
    expect_report "the launch" 'summary.launches == 1'
done
