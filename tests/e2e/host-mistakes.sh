# shellcheck shell=bash
# Variants of the mistakes with host memory, files, device variables and several devices, each with its correct twin.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

source=$e2e/programs/host-mistakes.cu
program=$(build "$source" -Xcompiler -Wno-unused-result)

line_of() {
    grep -nE "; +//.* $1( |$)|\) +// $1$" "$source" | cut -d: -f1
}

# check PART RULE SEVERITY MESSAGE [OPTIONS]
# shellcheck disable=SC2016 # the variables are jq's
check() {
    guard "${5:-}" "$program" "$1" fixed
    # A dry run has a note for each host pointer that it cannot clear.
    expect_clean "not even a note" "findings == [] or \"$1:$mode\" == \"behind-data:dry-run\""
    guard "${5:-}" "$program" "$1"
    expect_report "one $3 of $2, at the line marked $1, with '$4'" \
        'alarms | map([.rule, .severity, .location.line, (.message | contains($text))]) == [[$rule, $severity, $line, true]]' \
        --arg rule "$2" --arg severity "$3" --arg text "$4" --argjson line "$(line_of "$1")"
}

check_host_memory() {
    local part
    # These stop at the error, since the download would wreck the heap.
    for part in small-block large-block threads-block; do
        check "$part" use-after-free error 'a host block that has been freed' halt_on_error=1
        expect_report "the place of the free" "alarms[0].related[0] | .role == \"free\" and .line == $(line_of freed)"
    done
    check grown-vector use-after-free error 'reads from'
    check graph-local use-after-free error 'a function that has returned'
    check graph-later use-after-free error 'has been freed'
    expect_report "a count of both later launches" 'alarms[0].count == 2'
    check registered-again bad-free error 'still has it page-locked'
    check registered-moved bad-free warning 'still has it page-locked'
    check member-pointer host-overflow warning 'the pointer itself'
}

check_files() {
    local part
    for part in fread read pwrite writev ofstream; do
        check "$part" host-deref-device error EFAULT
    done
    check short-fwrite host-deref-device error 'device memory'
}

check_launches() {
    check unset-variable invalid-pointer error 'never_set` is still null'
    check unset-member invalid-pointer error 'constant_row.cells` is still null'
    check after-warm-up shallow-copy error 'real->cells'
    check behind-data kernel-host-pointer error 'host memory on the stack'
    check pinned-async shallow-copy error 'row->cells'
}

check_devices() {
    local part
    for part in peer-one-way changed-late graph-device pool-of-peer; do
        check "$part" wrong-device error 'runs on device 1' devices=2
    done
    expect_report "advice for a pool" 'alarms[0].fix | contains("cudaMemPoolSetAccess")'
}

modes=("$mode")
[[ -n ${PTRGUARD_TEST_MODE:-} ]] || modes+=(cpu)
for mode in "${modes[@]}"; do
    check_host_memory
    check_files
    check_launches
    [[ $mode == gpu ]] || check_devices
done
