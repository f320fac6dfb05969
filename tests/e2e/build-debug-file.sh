# shellcheck shell=bash
# Debug information in a file of its own is found by its link, and ignored if it is of another build.
# shellcheck source=mistakes.bash
. "$(dirname "$0")/mistakes.bash"

program=$(build_mistakes)
other=$(build_mistakes -x c)
objcopy --only-keep-debug "$program" "$work/app.debug"
objcopy --strip-debug --add-gnu-debuglink="$work/app.debug" "$program" "$work/app"
expect_all_located "$work/app"

mkdir "$work/.debug"
mv "$work/app.debug" "$work/.debug/"
expect_mistake by-value "$work/app"

objcopy --only-keep-debug "$other" "$work/.debug/app.debug"
guard '' "$work/app" dereference
expect_report "a finding with no line" 'findings | map([.rule, .location.line]) == [["host-deref-device", null]]'
