# shellcheck shell=bash
# ptrguard lies dormant through a framework's own launches, and wakes for whatever may be the user's. Against mocks.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
cd "$work"

# library SONAME SOURCE [FLAG...]
library() {
    "${CC:-gcc}" -D_GNU_SOURCE -shared -fPIC -Wl,-soname,"$1" -o "$1" "$e2e/programs/$2" "${@:3}"
}

library libcupti.so.13 mock-cupti.c
library libcuda.so.1 mock-driver.c
library libcudart.so.13 mock-launches.c
library libmine.so mock-framework.c -DMODULE
library libcudnn.so.9 mock-framework.c -DMODULE -Wl,--default-symver
"${CC:-gcc}" -D_GNU_SOURCE -o python3 "$e2e/programs/mock-framework.c" -pthread -ldl \
    -Wl,--no-as-needed ./libcu{dart.so.13,pti.so.13,da.so.1,dnn.so.9} -Wl,--disable-new-dtags,-rpath,"$work"
export MOCK_VERSION=13000 MOCK_SM=90
program=./python3

# expect_played STEPS OUTPUT: LFD is awake, with callbacks for the driver's launch, the runtime's fill and the driver's.
expect_played() {
    local steps
    read -ra steps <<<"$1"
    guard cpu=0:dry_run=0:verbosity=1 "$program" "${steps[@]}"
    expect_text "$out" "^$2 done\$"
}

expect_played 'launch work wait launch' 'LFD --D --D'
expect_text "$err" 'lay dormant 1 times'
expect_report "every launch and call of the runtime" 'summary.launches == 302 and summary.calls == 306 and findings == []'

expect_played 'work fail' '--D --D'
expect_report "the failure" 'gaps == ["gpu-failure"]'

# These are checked with the callbacks on, and then it may begin again.
for step in libmine.so:wait libcudnn.so.9:cuModuleGetFunction libcudnn.so.9:cuModuleEnumerateFunctions; do
    expect_played "work $step launch work" '--D LFD --D'
done
expect_played 'work new work' '--D LFD --D'
expect_played 'work libmine.so:new work' '--D LFD --D'

# After these, a launch or a fill that matters could pass unseen. It makes no difference whether it had begun.
for step in capture cuModuleGetFunction cuModuleEnumerateFunctions libmine.so:{handle,cuMemsetD8Async}; do
    expect_played "work $step work" '--D LFD'
    expect_played "$step work" LFD
done

# A library's own fill is no reason to wake.
expect_played 'work libcudnn.so.9:cuMemsetD8Async launch' '--D --D'

# The end of a launch is not reported once its callback is off. That thread's next call is still its own event.
expect_played 'stranded work' '--D LFD'

cp python3 own-program
program=./own-program expect_played 'work work' 'LFD LFD'
expect_no_text "$err" dormant
