# SPDX-License-Identifier: GPL-2.0-only
# Which process LOADER names for a program that was loaded before we started.
. "$TESTS/zoo.sh"

look() {
	perf-bpf progs -d 0.1 -F 99 --all --format json >out
}

# assert_loader PROGRAM COMM: "null" for none.
assert_loader() {
	assert_eq "$(field out "$1" .loader)" "$2" "the loader of $1"
}

# start_observer NAME: it opens nothing until observe is called.
start_observer() {
	mkfifo "$1.list"
	in_background observer "$1" "$1.list" >"$1.out"
}

# observe NAME KIND ID [KIND ID]...
observe() {
	echo "${@:2}" >"$1.list"
	eventually grep -qx ready "$1.out"
}

# /proc gives the start of a process in hundredths of a second.
let_the_clock_tick() {
	sleep 0.03
}

link_of() {
	bpftool -j link show | jq ".[] | select(.prog_id == ${ID[$1]}).id"
}

test_the_loader_is_preferred_to_older_processes_that_hold_its_program_or_link() {
	need_root
	need bpftool
	start_observer of-prog
	start_observer of-link
	start_zoo on_raw_tp on_tc:none
	observe of-prog prog "${ID[on_raw_tp]}" prog "${ID[on_tc]}"
	observe of-link link "$(link_of on_raw_tp)"
	look
	assert_loader on_raw_tp zoo
	assert_loader on_tc zoo
}

test_a_process_that_started_after_the_load_is_no_loader() {
	enter_namespaces
	zoo 0 on_tc:pin:/sys/fs/bpf/prog >ids
	read_ids ids
	let_the_clock_tick
	start_observer latecomer
	observe latecomer prog "${ID[on_tc]}"
	look
	assert_loader on_tc null
	assert_eq "$(field out on_tc '.holders | length')" 0 holders
}

test_tools_that_inspect_programs_are_no_loaders() {
	local tool tools=(perf-bpf perf bpftool bpftop)
	enter_namespaces
	need bpftool
	for tool in "${tools[@]}"; do
		start_observer "$tool"
	done
	zoo 0 on_raw_tp:pinlink:/sys/fs/bpf/link >ids
	read_ids ids
	for tool in "${tools[@]}"; do
		observe "$tool" prog "${ID[on_raw_tp]}" link "$(link_of on_raw_tp)"
	done
	look
	assert_loader on_raw_tp null
}

test_a_process_that_opened_an_older_program_is_no_loader_of_a_newer_one() {
	enter_namespaces
	zoo 0 on_tc:pin:/sys/fs/bpf/older >ids
	let_the_clock_tick
	start_observer monitor
	zoo 0 on_tcx:pin:/sys/fs/bpf/newer >>ids
	read_ids ids
	observe monitor prog "${ID[on_tc]}" prog "${ID[on_tcx]}"
	look
	assert_loader on_tcx null
}

# As systemd does for a device filter, which has no link, no map and no BTF.
test_a_process_that_holds_nothing_but_its_own_program_is_named() {
	need_root
	echo load 0 >list
	start_loader observer plain list
	look
	assert_loader own plain
}

test_such_a_tool_is_named_for_a_program_of_its_own() {
	need_root
	cp "$(command -v zoo)" bpftop
	start_loader ./bpftop 600 on_raw_tp
	look
	assert_loader on_raw_tp bpftop
}
