# shellcheck shell=bash
# The driver's and PyTorch's own heap blocks cost no memory in the heap map, while the same blocks from another library do.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
mode=dry-run
program=$(build "$e2e/programs/driver-blocks.cu")

# measure SONAME: sets bytes. Each block takes 256 of the heap, and 64 more if it is recorded.
measure() {
    "${CC:-gcc}" -shared -fPIC -Wl,-soname,"$1" -o "$work/$1" "$e2e/programs/mock-driver.c"
    guard '' "$program" "$work/$1"
    expect_status 0
    bytes=$(<"$out")
}

measure libother.so
recorded=$bytes
for soname in libcuda.so.1 libtorch_cpu.so; do
    measure "$soname"
    ((recorded - bytes >= 48)) || fail "a block took $bytes bytes from $soname and $recorded from another library"
done

# An unrecorded block of PyTorch's can lie where a freed one did. A large one is recorded.
program=$(build "$e2e/programs/framework-block.cu")
for bytes in 200 2000 8000; do
    guard '' "$program" "$work/libtorch_cpu.so" "$bytes" reused
    expect_clean
done
# A small one is known to be free while it is in the thread's cache, as the first is, or in a bin.
for bytes in 200 2000 8000; do
    guard '' "$program" "$work/libtorch_cpu.so" "$bytes" freed
    expect_report "the freed block" 'findings | map(.rule) == ["use-after-free"]'
done
