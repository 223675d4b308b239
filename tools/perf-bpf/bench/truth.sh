# SPDX-License-Identifier: GPL-2.0-only
# The bill beside the truth: what a workload really loses to a hook, timed with and without it.
# It needs root. Hooks that this kernel lacks or refuses are measured in a guest.
# shellcheck source=../tests/hooked.sh
. "$TESTS/hooked.sh"
# shellcheck source=../tests/stages.sh
. "$TESTS/stages.sh"

# The machine's speed drifts, so each figure is the median of rounds that take turns.
ROUNDS=${ROUNDS:-9}

median() {
	sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

# time_of ARGUMENT...: nanoseconds for one piece of hooked's work, with nobody watching.
time_of() {
	hooked -g "$CGROUP" "$@" | tail -n 1
}

# one_round WORK HOOK [OPTION...]: prints the nanoseconds lost, billed, and in the program alone.
one_round() {
	local work=$1 hook=$2 bare loaded seconds=0.6 rate=()
	shift 2

	[ -z "${PERF_BPF_GUEST:-}" ] || seconds=2 rate=(-F 499)
	bare=$(time_of "$@" "$work" 0.15)
	loaded=$(time_of "$@" "$work" 0.15 "$hook")
	bare=$(calc "($bare + $(time_of "$@" "$work" 0.15)) / 2")

	start_hooked "$@" "$work" "$hook"
	perf-bpf progs -d $seconds "${rate[@]}" --format json >out
	stop "$PID"
	bill_of "$hook" out "[$loaded - $bare, (.bill_percent, .total_percent | . / 100 * $loaded)] | @tsv" ||
		echo "$(calc "$loaded - $bare") 0 0"
}

# compare_bill WORK HOOK TOLERANCE [OPTION...]
compare_bill() {
	local work=$1 hook=$2 tolerance=$3 round lost billed total
	shift 3

	for ((round = 0; round < ROUNDS; round++)); do
		one_round "$work" "$hook" "$@"
	done >rounds
	lost=$(cut -f 1 rounds | median) billed=$(cut -f 2 rounds | median) total=$(cut -f 3 rounds | median)
	printf '  %-16s %-11s lost %8.0f ns, billed %8.0f ns, of which the program %6.0f ns\n' \
		"$hook" "$work" "$lost" "$billed" "$total"
	target "error in percent" "100 * sqrt(($billed / $lost - 1) ^ 2)" "<= $tolerance"
}

bench_uprobes() {
	prepare_for_hooks
	compare_bill call uprobe 15
	compare_bill call_push uprobe_push 15
	compare_bill call uretprobe 15
}

bench_filters() {
	prepare_for_hooks
	compare_bill getppid seccomp 15
	compare_bill packet socket_filter 30
}

bench_tracepoints() {
	prepare_for_hooks
	compare_bill getppid sys_enter 30
	compare_bill getppid sys_exit 30
	compare_bill getuid sys_enter 30
	compare_bill getppid raw_sys_enter 30
	compare_bill getppid btf_sys_exit 30
	compare_bill access tracepoint 30
	compare_bill access raw_tp 30
}

# Beside a packet's way through the stack, an empty program is lost in the noise. So these do some work.
bench_dispatchers() {
	prepare_for_hooks
	compare_bill getsockopt cgroup_sockopt 30
	compare_bill packet cgroup_skb 30 -r 300
	compare_bill packet tc 30 -r 300
	compare_bill packet xdp 30 -r 300
	compare_bill fault perf_event 30 -r 300
}

bench_kernel_functions() {
	local hook

	if [ -z "${PERF_BPF_GUEST:-}" ]; then
		"$TESTS/../../../scripts/vmtest" --run "bash $TESTS/../bench/run $BUILD truth/kernel_functions"
		return
	fi
	prepare_for_hooks
	for hook in kprobe kretprobe fentry fexit; do
		compare_bill getppid $hook 30
	done
	compare_bill getpgid lsm 30
}

# The unobserved time is that of test runs, a thousand to a call, with no statistics and no sampling.
# The loop around them takes time too, so we take what doing the same work twice adds.
bench_time_per_run() {
	local rounds round bare shown

	prepare_for_hooks
	for rounds in 40 70 200 2000; do
		for ((round = 0; round < ROUNDS; round++)); do
			bare=$(calc "$(time_of -r $((2 * rounds)) test_run 0.2 tc) - $(time_of -r $rounds test_run 0.2 tc)")
			start_hooked -r $rounds test_run tc
			perf-bpf progs -d 0.6 --format json >out
			stop "$PID"
			bill_of tc out "[$bare / 1000, .ns_per_run, .run_ns / .runs] | @tsv"
		done >timings
		bare=$(cut -f 1 timings | median) shown=$(cut -f 2 timings | median)
		printf '  %6.0f ns unobserved, ns/RUN %6.0f, as the kernel counts it %6.0f\n' \
			"$bare" "$shown" "$(cut -f 3 timings | median)"
		target "error in percent" "100 * sqrt(($shown / $bare - 1) ^ 2)" '<= 15'
	done
}

bench_stages() {
	local stage

	need_root
	perf-bpf record -q -F 9973 -- bpfrun "$STAGED" first_stages 3 >ids
	perf-bpf progs -i perf.data -v --format json | jq '[.programs[].inlined[]] |
		([.[] | select(.name == "spin").total] | add) as $all |
		map({ key: .name, value: (600 * .total / $all) }) | from_entries' >rounds
	for stage in parse:300 look_up:100 encapsulate:200; do
		figure "${stage%:*}, of ${stage#*:} rounds" "$(jq ".${stage%:*}" rounds)"
		target "error in percent" "100 * sqrt(($(jq ".${stage%:*}" rounds) / ${stage#*:} - 1) ^ 2)" '<= 10'
	done
}

# The truth is the part of its time per run that a program loses when its look-ups are taken out.
bench_inlined_lookups() {
	local program round without

	need_root
	rebuild with.o
	rebuild without.o -DWITH_MAPS=0
	for program in hash_lookups array_lookups; do
		for ((round = 0; round < ROUNDS; round++)); do
			perf-bpf record -q -- bpfrun without.o $program 0.4 >ids
			without=$(of_prog $program .ns_per_run)
			perf-bpf record -q -- bpfrun with.o $program 0.4 >ids
			of_prog $program "[1 - $without / .ns_per_run, .maps[0].total / .total | 100 * .] | @tsv"
		done >rounds
		printf '  %-16s truly %3.0f%% of the program, charged to the map %3.0f%%\n' $program \
			"$(cut -f 1 rounds | median)" "$(cut -f 2 rounds | median)"
	done
}

# record_rounds FOLDER ROUNDS: one more recording there, of a program that does so much work.
record_rounds() {
	mkdir -p "$1"
	perf-bpf record -q -o "$1/$RANDOM$RANDOM.data" -- hooked -r "$2" test_run 0.5 tc >hooked.out
}

# verdict OLD NEW
verdict() {
	perf-bpf diff "$1" "$2" --prog on_tc --format json | jq -r '.changes[0].verdict'
}

# Five recordings a side, taking turns, as the manual advises.
bench_false_alarms() {
	local trial trials=20

	need_root
	for ((trial = 0; trial < trials; trial++)); do
		rm -rf old same slower
		for _ in 1 2 3 4 5; do
			record_rounds old 1000
			record_rounds same 1000
			record_rounds slower 1100
		done
		echo "same $(verdict old same)"
		echo "slower $(verdict old slower)"
		echo "single $(verdict "$(find old -type f | sed -n 1p)" "$(find same -type f | sed -n 1p)")"
	done >verdicts
	target "false alarms in $trials" "$(grep -cE '^same (worse|better)' verdicts || true)" '<= 1'
	target "10% found, of $trials" "$(grep -c '^slower worse' verdicts || true)" '>= 18'
	figure "false alarms with one a side" "$(grep -cE '^single (worse|better)' verdicts || true)"
}
