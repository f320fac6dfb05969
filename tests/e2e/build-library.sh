# shellcheck shell=bash
# CUDA code in a library opened with RTLD_LOCAL is watched with either runtime, also when loaded again.
# shellcheck source=mistakes.bash
. "$(dirname "$0")/mistakes.bash"

loader=$(build "$e2e/programs/loader.c" -cudart none -ldl)
for runtime in static shared; do
    echo "runtime: $runtime"
    library=$(build_mistakes -O2 -shared -Xcompiler -fPIC -cudart "$runtime")
    expect_all_located "$loader" 1 "$library"
    expect_all_located "$loader" 3 "$library"
done
