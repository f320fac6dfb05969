# shellcheck shell=bash
# Four ranks under Open MPI, as a dry run, give one finding that names them all.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
[[ $(mpirun --version 2>&1) == *Open[\ ]*MPI* || $(mpirun --version 2>&1) == *OpenRTE* ]] || skip "there is no mpirun from Open MPI"
scenario=$(build "$e2e/programs/scenario.cu")
cd "$work"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated
# Where there is a GPU, mpirun itself would load the driver to look at it, which a dry run reports as a gap.
export HWLOC_COMPONENTS=-opencl,-cuda,-nvml,-gl
launch=(mpirun --oversubscribe -n 4)

run "${launch[@]}" "$ptrguard" run --dry-run --report 'out/%h-%p.jsonl' -- "$scenario" error
expect_status 0
"$jq" -es 'map(select(.type == "run") | .rank) | sort == [0, 1, 2, 3]' out/* >/dev/null || fail "expected ranks 0 to 3"
run "$ptrguard" report --assert --expect-runs 4 out
expect_status 86
expect_text "$out" 'ranks 0-3'
expect_text "$out" '1 error in .* from 4 processes'

run "$ptrguard" run --assert --dry-run -- "${launch[@]}" "$scenario" clean
expect_status 0
expect_text "$err" 'no findings in .* from 4 processes'
