# shellcheck shell=bash
# The installed layout works wherever it is put, by path and by bare name.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
scenario=$(build "$e2e/programs/scenario.cu")

core=${lib%/*}/ptrguard/libptrguard-core.so
[[ -f $core ]] || core=${lib%/*}/libptrguard-core.so
mkdir -p "$work/moved/lib/ptrguard"
cp "$lib" "$work/moved/lib/libptrguard.so"
cp "$core" "$work/moved/lib/ptrguard/"

lib=$work/moved/lib/libptrguard.so
guard assert=1 "$scenario" error
expect_status 86

lib=libptrguard.so
export LD_LIBRARY_PATH=$work/moved/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
guard assert=1 "$scenario" error
expect_status 86

# This also shows that the runs above used the moved core.
rm "$work/moved/lib/ptrguard/libptrguard-core.so"
guard '' "$scenario" error
expect_text "$err" 'libptrguard-core\.so'
expect_text "$out" '^end$'
guard assert=1 "$scenario" error
expect_status 87
