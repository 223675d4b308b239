# SPDX-License-Identifier: GPL-2.0-only
# record, and programs that come and go.
. "$TESTS/recording.sh"

missed() {
	sed -n 's/.*; missed \([0-9]*\) program.*/\1/p' "$1" | grep . || echo 0
}

has_missed_some() {
	perf-bpf report --header --stdio -g none >header
	grep -q '^# missed bpf' header
}

# Another tool on the machine may hold a program until we get to it.
assert_accounted_for() {
	assert_between "$(missed perf.out)" 1 1e9
	assert_between $(($(missed perf.out) + $(saved 'made_[0-9]+' perf.data | wc -l))) "$1" 1e9
}

# churn MODE COUNT [PREFIX...]: prints how many of that many short-lived programs were saved.
churn() {
	local mode=$1 count=$2
	shift 2
	perf-bpf record -v -F 10 --bpf-capture="$mode" -- "$@" load-progs "$count" 2>said
	saved 'made_[0-9]+' perf.data >ids
	assert_eq "$(sort ids | uniq -d)" "" "ids that were saved twice"

	# By thread, since the recorder's own loads can come between a symbol and its program's id.
	perf-bpf script --show-bpf-events | awk '
		/KSYMBOL.* flags 0x0 .*_made_/ { ours[$2] = 1 }
		/BPF_EVENT type 1/ && ours[$2] { print $NF; ours[$2] = 0 }' >loaded
	assert_eq "$(wc -l <loaded)" "$count" "loads"
	grep -cxFf loaded ids || true
}

test_kernel_capture_saves_every_program() {
	need_root
	need_perf
	assert_eq "$(churn kernel 1000 unshare -n -p -f)" 1000
}

test_kernel_capture_by_fentry() {
	need_guest
	need_perf
	assert_eq "$(churn kernel 200)" 200
	assert_grep 'by fentry' said
}

# With the recorder stopped, a miss is certain. 'make bench' counts how many get away in a fair race.
miss_some_then_churn() {
	start_recorder perf -F 10 -e page-faults -v "$@"
	freeze "$RECORDER"
	load-progs 7
	kill -CONT "$RECORDER"
	await has_missed_some
	freeze "$RECORDER"
	load-progs -f 2 100
	kill -CONT "$RECORDER"
	stop_recorder
}

test_auto_switches_over_at_the_first_miss() {
	also_in_guest
	need_root
	need_perf
	miss_some_then_churn
	assert_grep 'missed a program; copying them' perf.out
	assert_between "$(saved 'made_[0-9]+_part_1' perf.data | wc -l)" 100 1e9
	[ -z "${PERF_BPF_GUEST:-}" ] || assert_grep 'by fentry' perf.out
}

test_feature_probes_are_not_missed_programs() {
	need_root
	start_recorder perf -v -F 10
	freeze "$RECORDER"
	start_workload
	kill -CONT "$RECORDER"
	stop_recorder
	assert_grep 'KSYMBOL.* bpf_prog_[0-9a-f]{16}$' <(perf-bpf script --show-bpf-events)
	assert_no_grep missed perf.out
}

test_missed_programs_are_counted() {
	need_root
	need_perf
	miss_some_then_churn --bpf-capture=thread
	assert_accounted_for 107
	assert_grep "^# missed bpf programs : $(missed perf.out)\$" <(perf-bpf report --header --stdio -g none)
}

# So many that the side-band ring overflows, and their announcements are lost.
test_programs_are_counted_even_if_unannounced() {
	need_root
	need_perf
	start_recorder perf -a -F 10 --bpf-capture=thread
	freeze "$RECORDER"
	taskset -c 0 load-progs -n 2000
	start_workload_under taskset -c 0
	kill -CONT "$RECORDER"
	await perf-bpf annotate --prog "$WORKLOAD_ID" hash_heavy
	stop_recorder
	assert_accounted_for 2000
}

hooks_of() {
	cat "/proc/$1/fdinfo/"* | grep -Ec '^link_type:.(tracing|raw_tracepoint)' || true
}

test_nothing_is_attached_before_a_miss_or_left_after() {
	need_guest
	need bpftool
	cp /proc/mounts mounts
	start_recorder perf -a -F 10
	assert_eq "$(hooks_of "$RECORDER")" 0
	stop_recorder

	umount /sys/kernel/tracing
	start_recorder perf -a --bpf-capture=kernel -e sched:sched_process_exec
	assert_eq "$(hooks_of "$RECORDER")" 1
	end_recorder_by KILL || true
	assert_no_grep tracefs /proc/mounts
	mount -t tracefs tracefs /sys/kernel/tracing

	diff <(sort mounts) <(sort /proc/mounts)
	await sh -c '! { bpftool prog && bpftool map; } | grep perf_bpf'
}

test_running_out_of_memory_stops_it() {
	local kb status=0

	need_root
	! grep -q __asan_init "$BUILD/perf-bpf" || skip "ASan has its own allocator"
	start_recorder perf -F 10 --bpf-capture=thread
	kb=$(awk '/^VmData/ { print $2 }' "/proc/$RECORDER/status")
	prlimit --pid "$RECORDER" --data=$(((kb + 512) * 1024))
	start big load-progs -k -i 200000 1
	wait "$RECORDER" || status=$?
	assert_eq "$status" 1
	assert_grep 'out of memory' perf.out

	# No record tells of the program that the file does not have.
	perf-bpf script --show-bpf-events >records
	assert_no_grep 'KSYMBOL.* len [0-9]{7} ' records
}

test_loads_that_race_with_the_start_are_saved_once() {
	need_root
	need_perf
	start vanishing load-progs 1000
	start loader load-progs -k 1500
	perf-bpf record -q -a -F 10 -- sh -c 'until grep -q loaded loader.out; do sleep 0.01; done'
	cat "/proc/$PID/fdinfo/"* | sed -n 's/^prog_id:\t//p' | sort >loaded
	saved 'made_[0-9]+' perf.data | sort >ids
	assert_eq "$(uniq -d ids)" "" "ids that were saved twice"
	assert_eq "$(comm -23 loaded ids)" "" "ids that were not saved"
}

# assert_copies_are_exact HOOK: they are, to the byte, what the info call gives.
assert_copies_are_exact() {
	local hook=$1 copier

	start copier compare-copies "$hook"
	copier=$PID
	await grep -q ready copier.out
	start big load-progs -k -f "${FUNCS:-20}" -i 3000 1
	start plain load-progs -k -n -f 3 1
	start_workload
	await grep -q loaded big.out
	await grep -q loaded plain.out
	kill "$copier"
	wait "$copier"

	assert_between "$(grep -c '^made_0: same' copier.out)" 2 1e9
	assert_grep '^classify: same' copier.out
	assert_no_grep '^(made_0|classify): other' copier.out
}

test_copies_at_system_call_exit_are_exact() {
	also_in_guest
	need_root
	[ -z "${PERF_BPF_GUEST:-}" ] || FUNCS=3
	assert_copies_are_exact sys_exit
}

# The kernel keeps a tail call and a read through a kernel pointer under opcodes of its own.
test_copies_hide_the_kernels_own_opcodes() {
	local copier

	need_root
	need clang
	start copier compare-copies sys_exit
	copier=$PID
	await grep -q ready copier.out
	start zoo zoo 300 tail_caller:none
	start tracer env XDG_CACHE_HOME="${PWD%/*}/cache" perf-bpf trace --no-syscalls -e execs.c sleep 300
	await grep -q ready zoo.out
	await grep -q sleep tracer.out
	kill "$copier"
	wait "$copier"
	kill "$PID"
	wait "$PID"
	assert_grep '^tail_caller: same' copier.out
	assert_grep '^on_exec: same' copier.out
}

test_copies_by_fentry_are_exact() {
	need_any_guest
	FUNCS=3 assert_copies_are_exact fentry
}

test_prog_keeps_only_samples_under_it() {
	local selector

	need_root
	start busy bash -c 'while :; do :; done'
	start_workload
	for selector in "$WORKLOAD_ID" classify; do
		perf-bpf record -q -a -F "$RATE" --prog "$selector" --duration 0.5
		perf-bpf script -F ip,sym | awk -v RS= '{ n++ } !/_(classify|hash_heavy|hash_light)/ { bad++ }
			END { print (n > 0), bad + 0 }' >counts
		assert_eq "$(cat counts)" "1 0"
	done
	has_samples_in htab_map_update_elem perf.data
	stop_workload

	perf-bpf record -q -F "$RATE" --prog classify -- "$WORKLOAD" 0.3
	has_samples_in "$HEAVY" perf.data
	perf-bpf record --prog nonesuch -- true 2>said
	assert_grep 'no program matched' said
	assert_no_grep ' yet' said
	assert_eq "$(samples perf.data)" 0
}

test_prog_says_why_it_keeps_nothing() {
	need_root
	start recorder perf-bpf record --prog nonesuch
	RECORDER=$PID
	await grep -q 'no program matches --prog yet' recorder.out
	stop_recorder

	start_workload
	perf-bpf record --prog "$WORKLOAD_ID" -e cpu-clock -e "$BUILD/tests/scriptlets/marks.o" -- calls storm 2 2>said
	assert_grep 'the target had no sample under --prog; add -a' said
	assert_eq "$(perf-bpf script | grep -c ': mark [12]$')" 2 "lines of the scriptlet"

	freeze "$WORKLOAD_PID"
	perf-bpf record --prog "$WORKLOAD_ID" -a -- true 2>said
	assert_grep 'no sample fell under --prog; .*--run-stats' said
}

test_prog_by_pinned_path() {
	need_root
	need bpftool
	start_workload
	mkdir pins
	unshare -m sh -c "mount -t bpf bpf pins && bpftool prog pin id $WORKLOAD_ID pins/mine &&
		perf-bpf record -q -a --prog pins/mine --duration 0.3"
	assert_eq "$(rows perf.data pid | cut -d ' ' -f 2)" "$WORKLOAD_PID:workload"
}

# chains FUNCTION: each that it is in, as one line.
chains() {
	perf-bpf script -F ip,sym | awk -v RS= -v want="_$1" '
		index($0, want) { gsub(/[ \t]*[0-9a-f]+ /, ""); gsub(/\n/, " "); print }'
}

test_chains_run_through_trampolines() {
	need_guest
	start hooked hooked -r 2000 getppid 600 fentry
	await grep -q ready hooked.out
	start_recorder perf -p "$PID" -F "$RATE" --bpf-capture=thread
	await has_samples_in _on_fentry perf.data 10
	stop_recorder
	assert_grep '_on_fentry bpf_trampoline_[0-9_]+ .*getppid .*(do_syscall_64|el0_svc)' <(chains on_fentry)
	assert_grep 'hash >> 29' <(perf-bpf annotate on_fentry)
}

test_kprobe_programs() {
	need_any_guest
	[ "$(uname -m)" = x86_64 ] || skip "kprobes run with interrupts off here"
	start_recorder perf -a -F "$RATE" --bpf-capture=thread
	start hooked hooked -r 2000 getppid 600 kprobe
	await grep -q ready hooked.out
	await has_samples_in _on_kprobe perf.data 10
	stop_recorder
	assert_grep '_on_kprobe .*kprobe.* .*do_syscall_64' <(chains on_kprobe)
	assert_grep 'hash >> 29' <(perf-bpf annotate on_kprobe)
}
