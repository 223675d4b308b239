# SPDX-License-Identifier: GPL-2.0-only
# We leave other people's BPF objects as we found them. A leak lasts until reboot, hence the guests.
. "$TESTS/zoo.sh"

nothing_new_is_loaded() {
	loaded-objects >after
	! grep -vxFf before after >leaked
}

test_all_of_a_churning_loader_is_gone_after_we_exit() {
	need_guest
	loaded-objects >before
	perf-bpf record -q -a -F 10 --run-stats -- tail-calls churn 40
	perf-bpf progs -i perf.data --all --format json >out
	assert_eq "$(jq 'any(.programs[]; .name == "caller")' out)" true "whether we saw any"

	# The kernel frees them in the background.
	eventually nothing_new_is_loaded || fail "still loaded:"$'\n'"$(cat leaked)"
}

test_maps_of_every_kind_that_holds_programs_are_gone_too() {
	need_guest
	loaded-objects >before
	start_loader churn
	perf-bpf record -q -a -F 10 --run-stats -- sleep 3
	perf-bpf progs -i perf.data --all --format json >out
	assert_between "$(jq '[.programs[] | select(.name == "churn_caller")] | length' out)" 2 1e9 loads
	stop "$PID"
	eventually nothing_new_is_loaded || fail "still loaded:"$'\n'"$(cat leaked)"
}

# Whether an open does harm depends on a race, so this holds us to not opening at all.
test_no_program_array_is_opened_by_id() {
	need_any_guest
	need strace
	start_tail_calls 4 2
	strace -f --seccomp-bpf -e trace=bpf -o calls perf-bpf record -q -a -F 10 -- true
	assert_grep 'BPF_MAP_GET_FD_BY_ID' calls
	assert_no_grep "BPF_MAP_GET_FD_BY_ID, \{map_id=${ID[array]}," calls

	perf-bpf progs -i perf.data --all --format json >out
	assert_attached out callee "tail_call calls[2] from caller#${ID[caller]}, callee#${ID[callee]}"
}

little_endian() {
	echo $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24))
}

test_a_stale_shared_counter_does_not_lead_us_to_a_program_array() {
	local map=/sys/fs/bpf/perf_attr_map link
	need_guest 6.1
	need strace
	need bpftool
	enter_namespaces
	perf-bpf stat --bpf-counters -a -e cs -o first true
	start_zoo on_raw_tp
	link=$(bpftool -j link show | jq ".[] | select(.prog_id == ${ID[on_raw_tp]}).id")
	start_tail_calls 4 2

	# shellcheck disable=SC2046 # each byte is a word
	bpftool map update pinned "$map" key $(bpftool -j map dump pinned "$map" | jq -r '.[0].key[]') \
		value $(little_endian "$link") $(little_endian "${ID[array]}")
	strace -f --seccomp-bpf -e trace=bpf -o calls perf-bpf stat --bpf-counters -a -e cs -o second true
	assert_grep "BPF_LINK_GET_FD_BY_ID, \{link_id=${link}[,}]" calls
	assert_no_grep "BPF_MAP_GET_FD_BY_ID, \{map_id=${ID[array]}," calls
}
