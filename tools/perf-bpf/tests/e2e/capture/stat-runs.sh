# SPDX-License-Identifier: GPL-2.0-only
# When stat counts, for whom it prints a line, and what its recordings survive.
. "$TESTS/counting.sh"

WRITES=syscalls:sys_enter_write

# A shell that makes as many writes as each line of the FIFO "orders" says, and then answers.
start_writer() {
	mkfifo "$1.orders" "$1.done"
	cp /bin/bash "$1"
	# shellcheck disable=SC2016 # the inner shell expands them
	start "$1" "./$1" -c 'exec 3<>"$0.orders"
		while read -r nr <&3; do while ((nr--)); do echo; done; : >"$0.done"; done' "$1"
	writes "$1" 0
}

writes() {
	echo "$2" >"$1.orders"
	cat "$1.done"
}

tell() {
	echo "$*" >ctl
	read -r _ <ack
}

test_each_thread_has_its_own_count() {
	local first

	need_root
	start_writer one
	first=$PID
	start_writer t,wo
	start_session named perf-bpf --per-thread -p "$first,$PID" -e $WRITES
	start_session all perf-bpf --per-thread -a -e $WRITES
	writes one 7
	writes t,wo 11
	end_sessions named all

	assert_eq "$(grep write named.csv | cut -d, -f1,2 | sort | xargs)" \
		"one-$first,7 t_wo-$(pgrep -P $$ -x t,wo),11"
	assert_grep "^one-$first,7," all.csv
	assert_no_grep '^[^,]*,0,' all.csv
}

test_only_what_happens_while_enabled_is_counted() {
	need_root
	start_writer writer
	mkfifo ctl ack
	start_session on perf-bpf -p "$PID" -D -1 --control fifo:ctl,ack \
		-e $WRITES,syscalls:sys_exit_write
	writes writer 1
	tell enable
	writes writer 20
	tell disable $WRITES
	writes writer 300
	tell disable
	writes writer 4000
	tell enable
	writes writer 50
	end_sessions on

	assert_eq "$(value_of $WRITES on.csv)" 70
	assert_eq "$(value_of syscalls:sys_exit_write on.csv)" 370
}

test_a_delay_leaves_out_the_start() {
	need_root
	perf-bpf stat -x, -D 100000 -e faults -o never true
	assert_eq "$(value_of faults never)" '<not counted>'

	perf-bpf stat -D 300 -a -e cpu-clock --duration 10ms --format json >late
	assert_between "$(jq '.counts[0].metric' late)" 0.1 $(($(nproc --all) * 2)) "CPUs utilized"
}

test_pre_and_post_run_around_each_run_and_are_not_counted() {
	need_root
	perf-bpf stat -r 2 -S -x, -o counts -e $WRITES --pre 'echo a; echo b' --post 'echo d' \
		-- echo c >order
	assert_eq "$(xargs <order)" 'a b c d a b c d'
	assert_eq "$(value_of $WRITES counts)" 1

	refuses 'command of --pre ended with status 1' perf-bpf stat --pre false touch ran
	[ ! -e ran ] || fail "the command ran after --pre had failed"
	! perf-bpf stat -n --post 'touch ran' false 2>/dev/null || fail "the status was lost"
	[ ! -e ran ] || fail "--post ran after the command had failed"
}

test_the_summary_is_the_sum_of_the_intervals() {
	need_root
	perf-bpf stat -a -e cs -x, -I 10 --interval-count 3 --summary 2>out
	assert_eq "$(awk -F, '$1 == "summary" { print $2 }' out)" \
		"$(awk -F, '$1 != "summary" { sum += $2 } END { print sum }' out)"
	perf-bpf stat -a -e cs -x, -I 10 --interval-count 1 --summary --no-csv-summary 2>out
	assert_eq "$(tail -n 1 out)" "$(head -n 1 out | cut -d, -f2-)"
}

test_levels_split_a_count() {
	local flag

	need_root
	for flag in --all-user --all-kernel; do
		perf-bpf stat -x, -o "count$flag" $flag -e cs sleep 0.01
	done
	assert_eq "$(value_of cs count--all-user)" 0
	assert_between "$(value_of cs count--all-kernel)" 1 1000
}

test_a_weak_group_counts_the_members_that_it_can() {
	need_root
	perf-bpf stat -x, -o weak -r 2 -e '{faults,L1-icache-prefetch-misses}:W' true
	assert_between "$(value_of faults weak)" 1 100000
}

has_intervals() {
	[ "$(perf-bpf stat report -i "$1" -x, 2>&1 | grep -c cpu-clock)" -ge 2 ]
}

test_a_killed_recording_has_its_intervals() {
	local perf

	need_root
	need_perf
	start recorder perf-bpf stat record -o killed.data -a -e cpu-clock -I 10
	await has_intervals killed.data
	kill -9 "$PID"
	wait "$PID" || true

	has_intervals killed.data
	"${PERFS[-1]}" stat report -i killed.data 2>perfs
	assert_grep ' msec cpu-clock' perfs
}

# The fixture is from a generator, and its machine has two sockets of two cores of two threads.
test_cpus_are_grouped_by_the_recordings_topology() {
	report() {
		perf-bpf stat report -i "$FIXTURES/counts.data" -x, "$@" 2>&1 | cut -d, -f1-3 | xargs
	}

	assert_eq "$(report --per-socket)" 'S0,4,51 S1,4,204'
	assert_eq "$(report --per-node)" 'N0,4,51 N1,4,204'
	assert_eq "$(report --per-core)" 'S0-D0-C0,2,17 S0-D0-C1,2,34 S1-D0-C0,2,68 S1-D0-C1,2,136'
	assert_eq "$(report --per-cache)" 'S0-D0-L3-ID0,4,51 S1-D0-L3-ID2,4,204'
	refuses 'which CPUs share a cluster' perf-bpf stat report -i "$FIXTURES/counts.data" --per-cluster
	refuses 'no counts for each thread' perf-bpf stat report -i "$FIXTURES/counts.data" --per-thread
}

test_flags_that_do_not_go_together_are_refused() {
	refuses 'both a core and a socket' perf-bpf stat -a --per-core --per-socket true
	refuses 'are for whole CPUs' perf-bpf stat --per-core true
	refuses 'add -p, -t or -a' perf-bpf stat --per-thread true
	refuses "bad value 'L9'" perf-bpf stat -a --per-cache=L9 true
	refuses 'add -r' perf-bpf stat --table true
	refuses 'add -I' perf-bpf stat --summary true
	refuses 'for a terminal' perf-bpf stat -I 10 --interval-clear true
	refuses 'counts nothing' perf-bpf stat -n -e cs true
	refuses 'one run' perf-bpf stat record -r 2 true
	refuses 'does not support -e' perf-bpf stat -e cs report
	refuses 'has no counts' perf-bpf stat report -i "$FIXTURES/format-1.data"
	refuses "cannot run 'record'" perf-bpf stat -- record
}
