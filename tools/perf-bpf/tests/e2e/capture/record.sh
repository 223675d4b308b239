# SPDX-License-Identifier: GPL-2.0-only
# record, live: what it samples, and that perf takes its files for its own.
. "$TESTS/recording.sh"

assert_three_to_one() {
	local heavy light

	heavy=$(count_of _hash_heavy "$1") light=$(count_of _hash_light "$1")
	assert_between "$((heavy * 100 / light))" 220 400 "cost of hash_heavy, in % of hash_light's"
}

test_ratio_of_a_program_loaded_before() {
	need_root
	start_workload
	start_recorder perf -p "$WORKLOAD_PID" -F "$RATE"
	await has_samples_in _hash_light perf.data 600
	stop_recorder
	stop_workload
	assert_three_to_one perf.data
	assert_annotates perf.data
}

test_ratio_of_a_program_loaded_during() {
	need_root
	start_recorder perf -a -F "$RATE"
	start_workload
	await perf-bpf annotate --prog "$WORKLOAD_ID" hash_light
	await own_samples_reach 3000
	stop_workload
	stop_recorder
	rows perf.data sym --prog "$WORKLOAD_ID" >table
	assert_between "$(awk '/_heavy/ { h = $1 } /_light/ { l = $1 } END { print h / l }' table)" 2.2 4
	assert_annotates perf.data
}

own_samples_reach() {
	[ "$(count_of " $WORKLOAD_PID:" perf.data pid)" -ge "$1" ]
}

# real_program TOOL FUNCTION SOURCE: one of libbpf-tools, under a load of its system calls.
real_program() {
	local tool=$1 function=$2 source=$3 loop

	need_root
	need "$tool"
	need jq
	start tool unshare -m sh -c "mount -t tracefs tracefs /sys/kernel/tracing; exec $tool"
	start loop bash -c 'while :; do : </dev/null; done'
	loop=$PID
	start_recorder perf -p "$loop" -F "$RATE"
	await has_samples_in "bpf_prog_[0-9a-f]{16}_$function\$" perf.data 20
	stop_recorder
	kill -9 "${STARTED[@]}" 2>/dev/null || true

	perf-bpf annotate --format json "$function" >annotation
	jq -r '.functions | max_by([.lines[].total] | add) | .lines | max_by(.total) |
		"\(.file):\(.line) \(.total) \(.text)"' annotation >hottest
	assert_grep "$source:[1-9][0-9]* [1-9][0-9]* .*[a-z]" hottest
	assert_between "$(jq '[.functions[].insns[].samples] | add' annotation)" \
		"$(count_of "bpf_prog_[0-9a-f]{16}_$function\$" perf.data)" "$(samples perf.data)"
}

test_opensnoop_is_annotated() {
	real_program opensnoop tracepoint__syscalls__sys_exit_openat opensnoop.bpf.c
}

test_syscount_is_annotated() {
	real_program syscount sys_exit '(syscount.bpf.c|maps.bpf.h)'
}

test_perf_reads_our_files() {
	local options

	need_root
	need_perf
	start_workload
	for options in '' '-g -z' '-e cpu-clock,task-clock,page-faults' '--call-graph none -c 200000' \
		'-e sched:sched_switch -e cpu-clock:k'; do
		# shellcheck disable=SC2086 # they are several
		perf-bpf record -q $options -p "$WORKLOAD_PID" --duration 0.3
		assert_perfs_agree perf.data
		assert_grep "$HEAVY" ours
	done
}

test_perf_reads_a_program_loaded_during() {
	also_in_guest
	need_root
	need_perf
	perf-bpf record -q -F "$RATE" -e cpu-clock,task-clock -- "$WORKLOAD" 0.5
	assert_perfs_agree perf.data
	assert_grep "$HEAVY" ours
}

test_we_read_perfs_files() {
	local perf

	need_root
	need_perf
	start_workload
	for perf in "${PERFS[@]}"; do
		"$perf" record -q -g -N -e cpu-clock,task-clock -p "$WORKLOAD_PID" -- sleep 0.3
		PERFS=("$perf")
		assert_perfs_agree perf.data
		assert_grep "$HEAVY" ours
	done
}

# Names, addresses and sizes, for programs with and without BTF and subprograms.
test_symbols_are_as_perf_synthesizes_them() {
	local file ids

	need_root
	need_perf
	start_workload
	start plain load-progs -k -n 1
	start parts load-progs -k -n -f 3 1
	await grep -q loaded plain.out
	await grep -q loaded parts.out

	perf-bpf record -q -a -o ours.data -- true
	"${PERFS[-1]}" record -q -a -B -o theirs.data -- true
	ids=$(cat /proc/{"$WORKLOAD_PID","${STARTED[1]}","$PID"}/fdinfo/* | sed -n 's/^prog_id:\t//p')
	for file in ours theirs; do
		"${PERFS[-1]}" script --show-bpf-events -i $file.data | sed -n 's/.* 0\.000000: PERF_RECORD_//p' |
			awk -v ids=" ${ids//$'\n'/ } " '/^KSYMBOL/ { held = held $0 "\n"; next }
				index(ids, " " $NF " ") { printf "%s%s\n", held, $0 } { held = "" }' >$file
	done
	diff ours theirs
	assert_eq "$(grep -c '_F$' ours) $(grep -c '_made_0$' ours) $(grep -c '_hash_' ours)" "3 1 2"
}

test_no_bpf_event_and_no_notes() {
	need_root
	perf-bpf record -q --no-bpf-event -- "$WORKLOAD" 0
	perf-bpf report --stats --header >stats
	assert_no_grep 'KSYMBOL|BPF_EVENT|^# bpf_prog_info' stats

	perf-bpf record -q --no-notes -- "$WORKLOAD" 0.3
	perf-bpf report --stats >stats
	assert_no_grep EVENT_TYPE stats
	assert_annotates perf.data
}

test_pipes() {
	local perf zstd

	need_root
	need_perf
	for zstd in '' -z; do
		perf-bpf record -q $zstd -o - -e cpu-clock,sched:sched_process_exit -- "$WORKLOAD" 0.3 \
			2>workload.out | tee stream | assert_annotates -
		assert_grep '^running' workload.out
		for perf in "${PERFS[@]}"; do
			"$perf" script -G -i - <stream >lines 2>errors
			assert_empty errors
			assert_eq "$(wc -l <lines)" "$(samples stream)"
			assert_grep "$HEAVY" lines
			assert_grep 'sched_process_exit: comm=workload' lines
		done
	done
}

test_zstd_is_smaller() {
	need_root
	perf-bpf record -q --no-notes --no-bpf-event -e page-faults -c 1 -g -o plain -- bash -c 'x=({1..99999})'
	perf-bpf record -q --no-notes --no-bpf-event -e page-faults -c 1 -g -z -- bash -c 'x=({1..99999})'
	assert_between "$(samples perf.data)" "$(($(samples plain) * 9 / 10))" 1e9
	assert_between "$(stat -c %s perf.data)" 1 "$(($(stat -c %s plain) / 3))"
}

# The reader's /proc has no kallsyms, and its /sys no kernel notes.
test_names_need_nothing_of_the_machine() {
	need_root
	perf-bpf record -q -F "$RATE" -- "$WORKLOAD" 0.5
	unshare -m sh -c 'mount --bind /dev/null /proc/kallsyms && mount -t tmpfs none /sys &&
		perf-bpf report --stdio -g none' >report
	assert_grep '\[k\] bpf_test_run' report
	assert_grep "$HEAVY" report
}

test_call_graphs() {
	local mode

	need_root
	for mode in kernel fp dwarf none; do
		perf-bpf record -q --call-graph $mode -e syscalls:sys_enter_nanosleep,syscalls:sys_enter_clock_nanosleep \
			-e page-faults:u -- sleep 0
		perf-bpf report --header-only | grep '^# event.*page-faults' >$mode.attr
		perf-bpf script -F event,ip,dso >$mode
	done
	assert_no_grep CALLCHAIN none.attr
	assert_grep 'CALLCHAIN.*exclude_callchain_user' kernel.attr
	assert_no_grep exclude_callchain_user fp.attr
	assert_grep 'REGS_USER\|STACK_USER.*sample_stack_user = 8192' dwarf.attr

	# Even by default, a sample in user space shows where it was.
	assert_grep 'ld-.*\.so' <(grep -A 1 page-faults kernel)
	assert_grep '/sleep\)' <(grep -A 30 nanosleep dwarf)
}

test_dwarf_chain_runs_from_a_helper_to_main() {
	need_root
	perf-bpf record -q --call-graph dwarf,16384 -F 1000 -- "$WORKLOAD" 0.7
	perf-bpf script -F ip,sym --no-inline | awk -v RS= '{ gsub(/[ \t]*[0-9a-f]+ /, ""); gsub(/\n/, " "); print }' >chains
	assert_grep 'htab_map_update_elem bpf_prog_[0-9a-f]+_classify .*sys_bpf .* main ' chains
}

test_events_groups_and_filters() {
	need_root
	perf-bpf record -q -e '{cpu-clock,page-faults}:S' -e 'faults/period=1,name=every/u' \
		-e 'syscalls:sys_enter_writ*' --filter 'fd == 7' -- bash -c 'exec 7>/dev/null; echo; echo >&7; x=({1..99999})'
	perf-bpf report --header-only >header
	assert_grep '^# group: \{cpu-clock,page-faults\}' header
	assert_grep 'name = every, .*sample_freq \} = 1, .*exclude_kernel = 1' header
	assert_grep 'name = syscalls:sys_enter_writev' header
	perf-bpf script -G >lines
	assert_grep ' every: ' lines
	assert_grep ' page-faults: ' lines

	# The shell writes to its standard output, whatever that stands for.
	assert_no_grep sys_enter_write lines
	perf-bpf record -q -e syscalls:sys_enter_write --filter 'count == 4' -- bash -c 'echo a; echo abc'
	assert_eq "$(samples perf.data)" 1
}

test_rates_and_extra_fields() {
	local limit

	need_root
	limit=$(cat /proc/sys/kernel/perf_event_max_sample_rate)
	perf-bpf record --no-bpf-event -e cpu-clock -F $((limit + 1)) -- true 2>said
	assert_grep 'sampling at [0-9]+ Hz; for more, raise' said

	perf-bpf record --no-bpf-event -e 'cpu-clock/max-stack=5/' -F max -W --sample-cpu -- true 2>said
	assert_no_grep 'sampling at' said
	perf-bpf report --header-only | grep '^# event' >attr
	assert_grep 'sample_type = [A-Z_|]*CPU[A-Z_|]*WEIGHT.*sample_max_stack = 5' attr
}

test_data_addresses() {
	need_root
	perf-bpf record -q -d -e page-faults -c 1 -- bash -c 'x=({1..9999})'
	perf-bpf script -G -F addr --show-mmap-events >lines
	assert_grep 'MMAP2.* rw-p \[heap\]|MMAP2.* rw-p //anon' lines
	assert_grep '^ *[0-9a-f]{10,}$' lines
}

test_targets() {
	local cpu

	need_root
	cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
	start_workload_under taskset -c "$cpu"

	perf-bpf record -q -t "$WORKLOAD_PID" --duration 200ms
	assert_eq "$(rows perf.data comm | cut -d ' ' -f 2)" workload
	perf-bpf record -q -C "$cpu" -m 64 -- sleep 0.2
	assert_eq "$(rows perf.data cpu | awk '{ print $2 + 0 }')" "$cpu"
	has_samples_in "$HEAVY" perf.data

	perf-bpf record -q -e page-faults -c 1 -- sh -c 'sleep 0; :'
	assert_grep ' sleep$' <(rows perf.data comm)
	perf-bpf record -q -e page-faults -c 1 --no-inherit -- sh -c 'sleep 0; :'
	assert_eq "$(rows perf.data comm | cut -d ' ' -f 2)" sh
}

test_no_target_is_the_whole_machine() {
	need_root
	start_workload
	start recorder perf-bpf record
	RECORDER=$PID
	await has_samples_in "$HEAVY" perf.data
	stop_recorder
	assert_grep '^perf-bpf: recorded [0-9]+ samples and [0-9]+ BPF programs in perf.data' recorder.out
}

test_old_file_is_kept_and_new_is_private() {
	need_root
	echo precious >perf.data
	refuses "bad event" perf-bpf record -e nonsense -- true
	refuses "cannot run 'no-such-command'" perf-bpf record -- no-such-command
	assert_eq "$(cat perf.data)" precious

	(umask 0 && perf-bpf record -q -- true 2>said)
	assert_empty said
	assert_eq "$(cat perf.data.old) $(stat -c %a perf.data)" "precious 600"
}

test_status_is_the_commands() {
	local status=0

	need_root
	perf-bpf record -q -- sh -c 'exit 7' || status=$?
	assert_eq "$status" 7
	# shellcheck disable=SC2016 # the inner shell expands it
	perf-bpf record -q -- sh -c 'kill -9 $$' || status=$?
	assert_eq "$status" 137
}

test_bad_options_get_one_line() {
	refuses "bad event 'cyclez': .* no event" perf-bpf record -e cyclez -- touch ran
	refuses "bad event 'cycles:x'" perf-bpf record -e cycles:x
	refuses "bad value '0' for -F" perf-bpf record -F 0
	refuses "bad value 'bts' for --call-graph" perf-bpf record --call-graph bts
	refuses "bad value '5' for --switch-output" perf-bpf record --switch-output=5
	refuses "does not support --aio: " perf-bpf record --aio
	refuses "-F and -c" perf-bpf record -F 10 -c 10 -- touch ran
	refuses "leave out the :b" perf-bpf record -e cpu-clock:b -- touch ran
	refuses "CPU 99999 is not online" perf-bpf record -C 99999
	refuses "no process or thread 2147483647" perf-bpf record -p 2147483647
	refuses "do not go with -a" perf-bpf record -a -p 1
	refuses "cgroup 'no/such/group'" perf-bpf record -G no/such/group
	refuses "more cgroups than there are events" perf-bpf record -G , -- touch ran
	refuses "--maps is for scriptlets" perf-bpf record --maps -- touch ran
	refuses "-D, .* are for scriptlets" perf-bpf record -D X -- touch ran
	refuses "bad filter 'x > 1'" perf-bpf record -e cpu-clock --filter 'x > 1'
	refuses "needs --switch-output" perf-bpf record --switch-max-files 2
	refuses "--prog needs BPF events" perf-bpf record --prog 1 --no-bpf-event
	refuses "leave out --no-notes" perf-bpf record --run-stats --no-notes
	refuses "needs files" perf-bpf record --switch-output -o -
	assert_eq "$(echo ran* perf.*)" "ran* perf.*" "files made"
}

test_refusals_by_the_kernel_get_one_line() {
	need_root
	refuses "no such tracepoint" perf-bpf record -e sched:nothing -- touch ran
	refuses "rejects its filter" perf-bpf record -e sched:sched_switch --filter 'x > 1' -- touch ran
	refuses "raise kernel.perf_event_max_stack" perf-bpf record --call-graph fp,65000 -- touch ran
	refuses "too many open files" prlimit --nofile=40 perf-bpf record -e 'syscalls:sys_enter_*' -- touch ran
	refuses "/dev/null is not a regular file" perf-bpf record --switch-output -o /dev/null -- touch ran
	refuses "cannot open no/pin: No such file" perf-bpf record --prog no/pin -- touch ran
	mkdir taken.old && echo precious >taken
	refuses "cannot rename taken to taken.old" perf-bpf record -o taken -- touch ran
	refuses "cannot write no/where: No such file" perf-bpf record -o no/where -- touch ran
	refuses "cannot run './await.out'" sh -c ': >await.out; exec perf-bpf record -- ./await.out'
	[ ! -e ran ] || fail "the command ran"

	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 0 ] || skip "anybody may sample here"
	refuses "perf_event_paranoid.*run as root" with_caps '' perf-bpf record -a -- true
}

test_events_mean_what_they_mean_to_perf() {
	local event fields='^(type|config|exclude_(user|kernel|hv|idle|host)|precise_ip|pinned) '

	need_perf
	for event in cycles:ppp branches:k ref-cycles:uD cs:hI migrations:G L1-icache-load-misses:u \
		LLC-stores:k dTLB-prefetch-misses:u branch-loads:u node-store-misses:uk r1a8:u \
		software/config=5/u; do
		parse-events $event | tr , '\n' | sed 's/^ //; s/= //' | grep -E "$fields" | sort >ours
		{ "${PERFS[0]}" stat -vv -e $event true 2>&1 || true; } |
			awk '/^perf_event_attr/ { n++ } n == 1 && /^  / && $2 != 0 { print $1, $2 }' |
			grep -E "$fields" | sort >theirs
		diff ours theirs || fail "that was $event"
	done
}
