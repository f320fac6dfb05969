# shellcheck shell=bash
# Each mistake of programs/order.cu gives one finding, with both accesses in its timeline, and its twin gives none.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"
program=$(build "$e2e/programs/order.cu")

# check SCENARIO RULE SEVERITY MESSAGE
check() {
    guard '' "$program" "$1"
    ((status != 77)) || return 0 # this toolkit lacks the call
    expect_report "one $2 $3" "findings | map([.rule, .severity]) == [[\"$2\", \"$3\"]]"
    # shellcheck disable=SC2016
    expect_report "the message" 'findings[0].message | test($text)' --arg text "$4"
    expect_report "both accesses, and the memory" \
        'findings[0] | (.timeline | map(select(.access and .line)) | length == 2) and (.picture | length == 1)'
    [[ $mode == gpu ]] || expect_status 0
    guard '' "$program" "$1" fixed
    expect_clean
    expect_status 0
    expect_report "not even a note" 'findings == []'
}

# check_correct SCENARIO [OPTIONS]
check_correct() {
    guard "${2-}" "$program" "$1"
    expect_clean
    expect_status 0
}

check_streams() {
    check pageable_upload stream-order warning 'cudaMemcpy can return before it has written .d_in.'
    check blocking_fill stream-order warning 'cudaMemset can return before'
    check overwritten_input stream-order error 'cudaMemsetAsync writes .d_in. on stream .first. without .* .consume.'
    check two_writers stream-order error 'writes .d_out. on stream .second.'
    check counter_cleared_late stream-order error 'kernel .count. updates .d_out.'
    check default_streams_of_threads stream-order error "another thread's default stream"
    check early_use_of_pool stream-order warning 'cudaMallocAsync, which allocates it'
    check early_free_to_pool stream-order error 'cudaFreeAsync frees .block.'
    check plain_free_to_pool missing-sync warning 'when cudaFree frees it'
    check graph_then_stream stream-order error 'cudaMemcpy reads .d_out. on the default stream .* on stream .first.'
    check captured_branches stream-order error 'another branch'
    check built_branches stream-order error 'another branch'
    check edge_added_later stream-order error 'another branch'
    check host_function_as_signal stream-order error 'without waiting for kernel .produce.'
    check kernels_with_a_flag stream-order error 'without waiting for kernel .produce.'
    check registered_refill missing-sync error 'when the host changes it'
    check batch_source_freed missing-sync error 'when the host frees it'
    check variable_as_signal stream-order error 'without waiting for kernel .produce.'
    check bins_cleared_late stream-order error 'kernel .tally. updates .d_out.'
    check buffers_shared_by_chunks stream-order error 'cudaMemcpyAsync writes .d_in.'
    check small_source_rewritten missing-sync error 'reading .setting. when the host changes it'
    check registered_freed missing-sync error 'reading .values. when the host frees it'
    check_correct border_written_twice
    check_correct two_kernels_timed
}

check_traps() {
    check managed_read missing-sync error 'kernel .produce. may still be writing .managed. when host code reads'
    check managed_write missing-sync error 'may still be reading .managed. when host code writes .managed.5..'
    check scalar_read missing-sync error 'writing .total.'
    check sum_read missing-sync error 'kernel .count. may still be writing .sum.'
    check wrong_stream_awaited missing-sync error 'writing .pinned.'
    check read_by_other_thread missing-sync error 'reads .pinned.7..'
    check read_after_it_ran missing-sync error 'reads .pinned.7..'
    check written_to_file missing-sync error 'host code reads'
    check refilled_from_file missing-sync error 'host code writes'
    check read_after_fork missing-sync error 'reads .pinned.7..'
    check variable_read missing-sync error 'kernel .set_answer. may still be writing .answer.'
    check variable_as_argument missing-sync error 'kernel .produce. may still be writing .table.'
    check loop_until_converged missing-sync error 'reads ..changes.'
    check written_as_vector missing-sync error 'host code reads'
    check sent_as_message missing-sync error 'host code reads'
    check refilled_at_random missing-sync error 'host code writes'
    check_correct progress_with_signals_blocked
    check_correct progress_in_handler
    check_correct progress_with_faults_ignored
    check_correct copies_from_another_device devices=2

    guard trap_host=0 "$program" managed_read
    expect_clean
}

check_streams
mode=cpu check_streams
mode=dry-run check_traps
mode=cpu check_traps
