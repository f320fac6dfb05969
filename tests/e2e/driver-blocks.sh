# shellcheck shell=bash
# The driver's own heap blocks cost no memory in the heap map, while the same blocks from another library do.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
program=$(build "$e2e/programs/driver-blocks.cu")

# measure SONAME: sets bytes. Each block takes 256 of the heap, and 64 more if it is recorded.
measure() {
    "${CC:-gcc}" -shared -fPIC -Wl,-soname,"$1" -o "$work/$1" "$e2e/programs/mock-driver.c"
    guard dry_run=1 "$program" "$work/$1"
    expect_status 0
    bytes=$(<"$out")
}

measure libother.so
recorded=$bytes
measure libcuda.so.1
((recorded - bytes >= 48)) || fail "a block took $bytes bytes from the driver and $recorded from another library"
