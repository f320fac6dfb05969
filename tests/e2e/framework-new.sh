# shellcheck shell=bash
# PyTorch's new and delete go straight to the allocator, unless they are replaced, and leave no stale record behind.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
cd "$work"
source=$e2e/programs/framework-new.cpp

"${CC:-gcc}" -shared -fPIC -Wl,-soname,libcudart.so.13 -o libcudart.so.13 "$e2e/programs/mock-memory.c"
"${CXX:-g++}" -std=c++17 -shared -fPIC -DFRAMEWORK -Wl,-soname,libc10.so -o libc10.so "$source"
"${CXX:-g++}" -std=c++17 -shared -fPIC -DREPLACED -o replaced.so "$source"
"${CXX:-g++}" -std=c++17 -g -o program "$source" -ldl ./libcudart.so.13 -Wl,--disable-new-dtags,-rpath,"$work"
echo 'void operator delete(void *block, unsigned long) noexcept { operator delete(block); }' |
    "${CXX:-g++}" -O2 -shared -fPIC -o sized.so -x c++ -
echo 'void *__libc_malloc(unsigned long); void *malloc(unsigned long size) { return __libc_malloc(size); }' |
    "${CC:-gcc}" -O2 -shared -fPIC -o tracer.so -x c -
slot=$(readelf -rW libc10.so | awk '/ _Znwm/ { print $1 }')

play() {
    guard cpu=0:dry_run=0 ./program ./libc10.so "$@"
}

play slot "$slot"
expect_text "$out" libptrguard
expect_text "$out" thrown
PTRGUARD_TEST_PRELOAD=$work/sized.so play slot "$slot"
expect_text "$out" libptrguard

PTRGUARD_TEST_PRELOAD=$work/replaced.so play slot "$slot"
expect_text "$out" 'replaced new'
lib=$work/tracer.so:$lib play slot "$slot"
expect_text "$out" 'libstdc\+\+'

play large
expect_report "a large block is recorded" 'alarms | map(.rule) == ["host-overflow"]'

for way in new malloc; do
    play "$way" 0
    expect_status 0
    expect_report "no record outlives the program's block" 'findings == []'
    play "$way" 200
    expect_report "the program's block is recorded" 'alarms | map(.rule) == ["host-overflow"]'
done
