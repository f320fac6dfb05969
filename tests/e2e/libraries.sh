# shellcheck shell=bash
# A library is NVIDIA's by its soname and symbols, not its file's name, and in a dry run is a gap only once it is called.
# shellcheck source=mistakes.bash
. "$(dirname "$0")/mistakes.bash"
cd "$work"
cc=${CC:-gcc}
folder=$(runtime_folder)

# mock FILE SONAME [FLAG...]
mock() {
    "$cc" -shared -fPIC -Wl,-soname,"$2" -o "$1" "${@:3}" "$e2e/programs/mock-library.c"
}

cp "$(build_mistakes -O2 -shared -Xcompiler -fPIC -cudart static)" libnvoxel.so
expect_all_located "$(build "$e2e/programs/loader.c" -cudart none -ldl)" 1 "$work/libnvoxel.so"

mock renamed.so libcusparse.so.12
mock libcunew.so libcunew.so.1 -Wl,--default-symver -DNO_RUNTIME
mock libnbody.so libnbody.so
mkdir driver runtime
"$cc" -shared -fPIC -Wl,-soname,libcuda.so.1 -o driver/libcuda.so.1 "$e2e/programs/mock-driver.c"
"$cc" -o user "$e2e/programs/library-user.c" -L"$folder" -Wl,-rpath,"$folder" -lcudart -ldl

for library in ./renamed.so ./libcunew.so; do
    guard dry_run=1:assert=1 env "LD_LIBRARY_PATH=$work/driver:${LD_LIBRARY_PATH:-}" ./user "$library"
    expect_status 0
    guard dry_run=1:assert=1 ./user "$library" sum
    expect_status 87
    expect_text "$out" '^141.5 5$'
    expect_report "one gap, for the library" 'summary.gaps | length == 1 and (.[0].detail | test("needs a real GPU"))'
done

guard dry_run=1:assert=1 env "LD_LIBRARY_PATH=$work/driver:${LD_LIBRARY_PATH:-}" ./user ./renamed.so start
expect_status 87
expect_text "$err" 'loaded the CUDA driver'

# The runtime opens a driver, if there is one, just to name an error.
scenario=$(build "$e2e/programs/scenario.cu")
guard dry_run=1 env "LD_LIBRARY_PATH=$work/driver:${LD_LIBRARY_PATH:-}" LD_DEBUG=files "$scenario" error
expect_text "$err" 'file=libcuda\.so'
expect_report "no gap" 'gaps == []'

guard dry_run=1:assert=1 ./user ./libnbody.so
expect_status 87
expect_text "$err" 'libnbody.so is stripped'

# Without CUPTI the shim sees the shared runtime, and nothing sees a static one of the user's.
echo 'int cudaDeviceSynchronize(void) { return 0; }' |
    "$cc" -shared -fPIC -Wl,-soname,libcudart.so.13 -o runtime/libcudart.so.13 -x c -
"$cc" -o mock-user "$e2e/programs/library-user.c" runtime/libcudart.so.13 -ldl
for case in libnbody.so:87 renamed.so:0; do
    guard dry_run=0:cupti=0:assert=1 env "LD_LIBRARY_PATH=$work/driver:$work/runtime:${LD_LIBRARY_PATH:-}" ./mock-user "./${case%:*}"
    expect_status "${case#*:}"
done
