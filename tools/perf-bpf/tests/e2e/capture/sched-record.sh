# SPDX-License-Identifier: GPL-2.0-only
# sched record, and what latency and timehist make of this kernel's own events.

# A shell under a name that no other task has. It naps ten times.
write_napper() {
	need_root
	NAME=napper$$
	ln -s "$(command -v bash)" "$NAME"
	mkfifo silent
	NAPS='exec 3<>silent; for i in 1 2 3 4 5 6 7 8 9 10; do read -r -t 0.005 -u 3; done; true'
}

# napper_row FIELD [OPTION...]
napper_row() {
	perf-bpf sched latency --format json "${@:2}" | jq ".tasks[] | select(.comm == \"$NAME\").$1"
}

test_records_the_tracepoints_that_the_kernel_has() {
	local name

	need_root
	perf-bpf sched record -q -e sched:sched_process_exec,sched:sched_switch true
	perf-bpf report --header-only | sed -n 's/^# event : name = sched:sched_\([a-z_]*\),.*/\1/p' |
		sort >recorded
	for name in migrate_task process_{exec,fork} stat_{iowait,runtime,sleep,wait} switch wakeup_new waking; do
		unshare -m sh -c "mount -t tracefs none /mnt && [ -e /mnt/events/sched/sched_$name ]" &&
			echo "$name"
	done >there
	assert_grep '^switch$' there
	diff there recorded
}

test_command_is_seen_with_the_whole_machine() {
	write_napper
	perf-bpf sched record -q -m 8192 -- "./$NAME" -c "$NAPS"
	assert_between "$(napper_row switches)" 5 1000 switches
	perf-bpf sched latency >out
	assert_grep '^  perf-bpf:' out
}

test_pipe() {
	write_napper
	perf-bpf sched record -q -m 8192 -a -o - -- "./$NAME" -c "$NAPS" | tee copy | napper_row switches >live
	assert_between "$(cat live)" 5 1000 switches
	assert_eq "$(napper_row switches -i copy)" "$(cat live)"
}

# Its naps end by timers that fire in other tasks, which also do the switching to it.
test_one_process() {
	write_napper
	mkfifo go
	"./$NAME" -c "read -r <go; $NAPS; echo >go; read -r <go" &
	perf-bpf sched record -q -m 8192 -p $! -- sh -c 'echo >go; read -r _ <go'
	echo >go

	assert_eq "$(perf-bpf sched latency --format json | jq -r '.tasks[].comm')" "$NAME"
	perf-bpf sched timehist --format json | jq '[.events[] | select(.wait_ns > 4e6)]' >naps
	assert_between "$(jq length naps)" 5 1000 naps
	assert_between "$(jq '[.[] | select(.delay_ns > 0)] | length' naps)" 5 1000 "naps with a delay"
}

test_call_chains_are_perfs() {
	write_napper
	perf-bpf sched record -q -m 8192 --call-graph kernel -- "./$NAME" -c "$NAPS"
	perf-bpf sched timehist | grep " $NAME\[" >ours
	assert_grep '[0-9]    [a-z_]+ <- .*(select|poll)' ours
	assert_no_grep ' (__)?schedule <-' ours
	perf-bpf sched timehist --max-stack 1 >out
	assert_no_grep '(<-.*){3}' out
	perf-bpf sched timehist --no-call-graph >out
	assert_no_grep '<-' out

	need_perf_from 6.12
	"$PERF" sched timehist | grep " $NAME\[.*\(select\|poll\)" | cut -c 89- >theirs
	diff theirs <(grep 'select\|poll' ours | cut -c 89-)
}

test_run_stats_list_programs_on_scheduler_hooks() {
	local switch waking runtime other

	write_napper
	mkfifo announced
	zoo 60 on_sched_switch on_sched_waking on_sched_runtime on_raw_tp >announced &
	trap 'kill $!' EXIT
	{ read -r _ switch && read -r _ waking && read -r _ runtime && read -r _ other && read -r _; } <announced
	perf-bpf sched record -q -m 8192 --run-stats -- "./$NAME" -c "$NAPS"

	perf-bpf sched latency --run-stats --format json >out
	prog() { jq -r ".programs[] | select(.id == $1) | $2" out; }
	assert_eq "$(prog "$switch" '"\(.name), \(.attach[0]), \(.per)"')" "on_sched_switch, tp_btf sched_switch, switch"
	assert_eq "$(prog "$waking" .per)" wake-up
	assert_eq "$(prog "$other" .name)" "" "a program on another hook"
	assert_between "$(prog "$switch" .runs)" 10 1e9 runs
	assert_between "$(prog "$switch" .adds_ns)" 1 1e7 "what it adds"
	assert_eq "$(prog "$switch" '.adds_ns - .run_ns / .runs | fabs <= 0.5')" true

	# This one runs a varying number of times for each switch.
	assert_eq "$(prog "$runtime" ".adds_ns - .run_ns / $(perf-bpf sched timehist -s --format json | jq .switches) | fabs <= 0.5")" true

	perf-bpf sched latency >out
	assert_grep '^BPF programs add [1-9][0-9]* ns to each switch and [1-9][0-9]* ns to each wake-up' out
	assert_grep " switch .* $switch +on_sched_switch +tp_btf sched_switch$" out
	perf-bpf progs -i perf.data --prog "$switch" >out
	assert_no_grep 'not measurable' out
	perf-bpf sched latency --no-run-stats >out
	assert_no_grep BPF out
	assert_eq "$(perf-bpf sched latency --format csv | head -c 5)" comm,
	assert_eq "$(perf-bpf sched latency --format csv --run-stats | head -c 8)" adds_ns,
}

# The recorder is stopped while its rings, of one page each, overflow.
test_lost_events_are_reported() {
	write_napper
	# shellcheck disable=SC2016 # the inner shell expands it
	perf-bpf sched record -q -m 1 -- "./$NAME" -c \
		'kill -STOP $PPID; for i in {1..200}; do (:); done; kill -CONT $PPID; sleep 0.2'
	perf-bpf sched latency >out 2>err
	assert_grep '[0-9]+ records were lost' err
	assert_grep 'INFO: [0-9]+ events were lost' out
}

test_sampling_is_refused() {
	refuses 'sched record does not support -F' perf-bpf sched record -F 99 true
	refuses 'sched record does not support --prog' perf-bpf sched record --prog 1 true
}
