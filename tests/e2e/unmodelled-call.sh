# shellcheck shell=bash
# A dry run names a call that it does not model, and refuses it.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

for runtime in static shared; do
    flags=()
    [[ $runtime == static ]] || flags=(-cudart shared)
    scenario=$(build "$e2e/programs/scenario.cu" "${flags[@]}")
    guard dry_run=1 "$scenario" unmodelled
    expect_status 0
    expect_text "$out" '^import: not supported$'
    expect_text "$err" 'cudaImportExternalSemaphore'
    expect_report "a gap that names the call" \
        'gaps == ["unmodelled-call"] and (summary.gaps[0].detail | contains("cudaImportExternalSemaphore"))'
done
