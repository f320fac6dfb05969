# shellcheck shell=bash
# Source that has moved is still read. Source that has changed is neither quoted nor the ground of a finding.
# shellcheck source=mistakes.bash
. "$(dirname "$0")/mistakes.bash"

mkdir "$work/old"
for file in mistakes.cu mistakes.h; do
    without_markers "$e2e/programs/$file" >"$work/old/$file"
done
"$nvcc" -g -x c++ -o "$work/old/app" "$work/old/mistakes.cu" || broken "cannot compile mistakes.cu"

# edit FILE SED-SCRIPT: as if it were done a minute after the build.
edit() {
    sed -i "$2" "$1"
    touch -r "${1%/*}/app" -d '+1 minute' "$1"
}

mv "$work/old" "$work/new"
expect_all_located "$work/new/app"
expect_mistake dereference "$work/new/app"
expect_text "$err" 'counts\[2\] \+= 1;'
mv "$work/new" "$work/old"

# This edit makes correct code read as a mistake that would explain the same eight bytes.
edit "$work/old/mistakes.cu" 's/2 \* sizeof(\*from)/sizeof(from)/'
expect_fixed sizeof "$work/old/app"

edit "$work/old/mistakes.cu" 's/counts\[2\] += 1;/impostor[2] += 1;/'
expect_mistake dereference "$work/old/app"
expect_no_text "$err" impostor
expect_no_text "$report" impostor

edit "$work/old/mistakes.cu" '1i // Three\n// more\n// lines.'
for name in by-value stack-overflow dereference tail-call; do
    expect_mistake "$name" "$work/old/app"
    expect_no_text "$err" '^ +[0-9]+ \|'
    expect_fixed "$name" "$work/old/app"
done

rm "$work/old/mistakes.cu"
expect_mistake by-value "$work/old/app"
expect_fixed sizeof "$work/old/app"
