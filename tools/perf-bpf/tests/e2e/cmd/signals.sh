# SPDX-License-Identifier: GPL-2.0-only
# How a command ends. Each case runs as "perf-bpf", and as "perf bpf", where we are perf's child.
. "$TESTS/recording.sh"

# both_ways FUNCTION: calls it with US set to each way of running us.
both_ways() {
	local perf

	need_perf
	US=(perf-bpf)
	"$1"
	for perf in "${PERFS[@]}"; do
		US=("$perf" bpf)
		"$1"
	done
}

need_to_trace_perf() {
	need_root
	[ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null)" != 3 ] || skip "ptrace is turned off"
}

# start_around_sleep ARG...: returns once our command runs. Sets PID, and CHILD to the command's.
start_around_sleep() {
	rm -f child.pid
	# shellcheck disable=SC2016 # the inner shell expands it
	start us "${US[@]}" "$@" -- sh -c 'echo $$ >child.pid; exec sleep 300'
	await test -s child.pid
	CHILD=$(<child.pid)
	STARTED+=("$CHILD")
}

has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

assert_whole() {
	perf-bpf report --header-only -i "$1" >header 2>said
	assert_no_grep 'cut short' said
	assert_grep '^# hostname' header
}

end_recorder_by_each_signal() {
	local signal

	for signal in INT TERM HUP; do
		start_around_sleep record -a --bpf-capture=thread
		kill -$signal "$PID"
		wait "$PID"
		assert_grep '^perf-bpf: recorded' us.out
		assert_whole perf.data
		has_ended "$CHILD" || fail "the command outlived SIG$signal to ${US[*]}"
	done
}

test_a_signal_ends_the_file_cleanly() {
	need_to_trace_perf
	both_ways end_recorder_by_each_signal
}

end_the_others() {
	start_around_sleep progs
	kill -INT "$PID"
	wait "$PID"
	assert_grep 'All BPF|[Nn]o (BPF )?program' us.out

	start_around_sleep stat -x, -e task-clock
	kill "$PID"
	wait "$PID" || assert_eq $? 143 status
	assert_grep ',task-clock,' us.out

	start_around_sleep trace -s
	kill "$PID"
	wait "$PID"
	assert_grep execve us.out
}

test_a_signal_leaves_the_result_printed() {
	need_to_trace_perf
	both_ways end_the_others
}

switch_on_a_signal() {
	start_around_sleep record -a -F 10 --no-bpf-event --no-notes --switch-output
	kill -USR2 "$PID"
	await grep -q wrote us.out
	kill "$PID"
	wait "$PID"
	assert_grep 'in 2 files' us.out
}

test_sigusr2_switches_files() {
	need_to_trace_perf
	both_ways switch_on_a_signal
}

test_killing_perf_ends_the_recorder() {
	local recorder

	need_root
	need_perf
	US=("${PERFS[-1]}" bpf)
	start_around_sleep record -a
	recorder=$(awk '/^PPid/ { print $2 }' "/proc/$CHILD/status")
	STARTED+=("$recorder")
	kill -KILL "$PID"
	await has_ended "$recorder"
	assert_whole perf.data
	has_ended "$CHILD" || fail "the command is still running"
}

# script(1) runs us on a terminal of its own and closes that when its child ends, as sudo does.
press_ctrl_c() {
	rm -f child.pid
	{ await test -s child.pid && printf '\003' && await test -e ended; } |
		{ env --default-signal script -qec \
			"exec ${US[*]} progs -- sh -c 'trap \"\" INT; echo \$\$ >child.pid; exec sleep 300'" \
			screen >shown || echo "status $?" >>screen; touch ended; }
	rm ended
	assert_grep 'All BPF|[Nn]o (BPF )?program' screen
	assert_no_grep '^status' screen
}

test_ctrl_c_on_a_terminal_prints_the_table() {
	need_to_trace_perf
	export PERF_PAGER=cat SHELL=/bin/sh
	both_ways press_ctrl_c
}

die_of_a_signal() {
	local status=0 processes pid

	rm -f us.out
	start us "${US[@]}" top -d 0.1 --stdio --format json
	await grep -q interval us.out
	mapfile -t processes < <(echo "$PID" && pgrep -P "$PID")
	STARTED+=("${processes[@]}")
	kill "$PID"
	wait "$PID" || status=$?
	assert_eq $status 143 status
	assert_no_grep FATAL us.out
	for pid in "${processes[@]}"; do
		has_ended "$pid" || fail "process $pid of ${US[*]} is still running"
	done
}

test_a_fatal_signal_gives_its_status() {
	need_to_trace_perf
	both_ways die_of_a_signal
}

lose_the_reader() {
	zcat "$FIXTURES/hot-amd64.kallsyms.gz" >kallsyms
	{ env --default-signal "${US[@]}" script -i "$FIXTURES/hot-amd64.data" --kallsyms kallsyms \
		2>said || echo $? >status; } | head -n 1 >first
	assert_eq "$(cat status)" 141 status
	assert_no_grep FATAL said
}

test_a_reader_that_goes_gets_no_complaint() {
	both_ways lose_the_reader
}

exit_with_127() {
	local status=0

	"${US[@]}" stat -e cs -o counts -- sh -c 'echo ran; exit 127' >out 2>said || status=$?
	assert_eq "$(cat out)" ran
	assert_no_grep 'not a perf-command|Failed to run' said
	assert_eq $status $((${#US[@]} == 1 ? 127 : 126)) status
}

test_status_127_is_not_taken_for_a_missing_command() {
	need_root
	both_ways exit_with_127
}

is_stopped() {
	grep -q '^State:.[Tt]' "/proc/$1/status"
}

stop_and_continue() {
	start_around_sleep stat -x, -e task-clock
	kill -STOP "$PID"
	await is_stopped "$PID"
	kill -CONT "$PID"
	kill "$CHILD"
	wait "$PID" || assert_eq $? 143 status
	assert_grep ',task-clock,' us.out
}

test_it_can_be_stopped_and_continued() {
	need_root
	both_ways stop_and_continue
}

test_a_perf_that_measures_us_is_left_alone() {
	need_root
	need_perf
	# shellcheck disable=SC2016 # the inner shell expands it
	"${PERFS[-1]}" stat -e cs -o counts -- perf-bpf stat -e cs -o ours -- sh -c \
		'grep TracerPid "/proc/$(awk "/^PPid/ { print \$2 }" /proc/$PPID/status)/status"; exit 127' \
		>out 2>said || true
	assert_grep '^TracerPid:.0$' out
	assert_no_grep 126 said
}
