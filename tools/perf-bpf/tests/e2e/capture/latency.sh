# SPDX-License-Identifier: GPL-2.0-only
# latency. It needs fentry, so all but its refusals are tested in guests.
. "$TESTS/counting.sh"

# time_held OPTION...: times the held program from its first run to its last.
time_held() {
	# shellcheck disable=SC2016 # the inner shell expands it
	perf-bpf latency --prog "$(head -n 1 held.out)" "$@" -- \
		sh -c 'kill -CONT $0; while grep -qs "^State:.[^Z]" /proc/$0/status; do sleep 0.2; done' "$HELD"
	wait "$HELD"
}

of_prog() {
	jq -r ".programs[0] | $1" out
}

median() {
	sort -n | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# The program has timed its slow runs itself.
assert_slow_runs_agree() {
	assert_near "$(of_prog '.slowest[] | select(.comm == "slow").ns / 1000' | median)" \
		"$(tail -n +2 held.out | median)" 5 'microseconds of a slow run'
}

time_fast_runs() {
	hold taskset -c 1 uneven 2000 1000 20000
	time_held --format json >out
}

test_every_slow_run_is_counted() {
	local started=$EPOCHSECONDS

	need_guest
	make_cgroups timed
	hold taskset -c 1 uneven 20000 1000 20000
	echo "$HELD" >/sys/fs/cgroup/timed/cgroup.procs
	time_held --above 10ms -n 100 --format json >out

	assert_eq "$(of_prog '[.name, .runs, .missed_runs, ([.histogram[].count] | add)] | join(" ")')" \
		'sometimes_slow 20000 0 20000'
	assert_eq "$(of_prog '[.slowest[] | select(.comm == "slow") | "\(.cpu) \(.pid) \(.cgroup)"] |
		"\(length) \(unique[])"')" "20 1 $HELD /timed"
	assert_slow_runs_agree

	# The emulator may hold up a fast run too.
	assert_eq "$(of_prog '.runs_above')" "$(of_prog '.slowest | length')" 'runs above'
	assert_eq "$(of_prog '.max_ns')" "$(of_prog '.slowest[0].ns')" 'the maximum'
	assert_between "$(of_prog .p99_ns)" 0 1000000 p99
	assert_between "$(of_prog '.slowest[0].unix_time')" "$started" $((EPOCHSECONDS + 1)) 'the time of day'
	assert_grep '^bpf_prog_test_run_syscall (\.\.\.|.*sys_bpf.*) syscall' <(of_prog '.slowest[0].stack | join(" ")')

	# Nearly all of a fast run's time would be ours. The overhead is measured before the runs, and an
	# emulator's speed can halve in between, so such a measurement is made again.
	for _ in 1 2 3 4 5; do
		[ "$(jq '.programs[0].p50_ns > .overhead_ns' out)" = true ] || break
		time_fast_runs
	done
	assert_between "$(of_prog .p50_ns)" 0 "$(jq .overhead_ns out)" 'p50, beside the overhead'
	assert_between "$(jq .overhead_ns out)" 1 "$(jq .added_ns out)" 'the overhead, beside all that we add'
}

test_runs_that_preempt_each_other() {
	need_guest 6.12
	mount -t debugfs debugfs /sys/kernel/debug
	UNDO='echo voluntary >/sys/kernel/debug/sched/preempt; umount /sys/kernel/debug'
	echo full >/sys/kernel/debug/sched/preempt
	hold taskset -c 1 uneven 10 1 30000 3
	time_held -n 30 --format json >out

	assert_eq "$(of_prog '.runs + .missed_runs')" 30 runs
	assert_between "$(of_prog '[.slowest[] | select(.context_switches > 0)] | length')" 15 30 'preempted runs'
	assert_slow_runs_agree
	assert_near "$(of_prog '.p50_ns / 1000')" "$(tail -n +2 held.out | median)" 10 p50
}

test_text_and_csv() {
	need_any_guest
	hold uneven 300 100 5000
	time_held -n 2 >out
	assert_grep '^ *ID +PROGRAM +RUNS +MEAN +p50 +p99 +p99.9 +MAX$' out
	assert_grep '^ *[0-9]+ +sometimes_slow +300 ' out
	assert_grep '^ +[0-9.]+ ms +[0-9.]+ ms +[0-9]+  #$' out
	assert_eq "$(grep -Ec '^ +[0-9.]+ ms  at [0-9:.]+ on CPU [01], in ' out)" 2 'slow runs'
	assert_grep 'Our own [0-9.]+ [nu]s has been taken off' out

	hold uneven 300 100 5000
	time_held -n 2 --format csv >out
	assert_eq "$(awk -F , '{ print NF }' out | uniq | wc -l)" 1 'numbers of fields'
	assert_eq "$(awk -F , '$1 == "bucket" { sum += $14 } $1 == "run" { runs++ } END { print sum, runs }' out)" '300 2'
}

test_tail_calls_and_programs_that_cannot_be_timed() {
	local name id

	need_guest 6.1
	start loader bpfrun "$BUILD/tests/tools/staged.bpf.o" first_stages 600
	await grep -q ready loader.out
	perf-bpf latency --prog first_stages,last_stage -d 0.3 --format json >out 2>said
	assert_eq "$(jq -r '.programs | sort_by(.name)[] | "\(.name) \(.runs > 0)"' out | xargs)" \
		'first_stages true last_stage false'
	assert_grep "is in the program array 'next'" said

	start bare tail-calls fill 1
	await grep -q ready bare.out
	read -r name id <bare.out
	refuses "cannot time $name \(id $id\): fentry needs BTF" perf-bpf latency --prog "$id"
}

test_a_kernel_without_fentry_is_named() {
	need_root
	hold uneven 1 1 1
	! perf-bpf latency --prog sometimes_slow -d 0.01 >out 2>&1 || skip 'this kernel has fentry'
	refuses 'cannot time sometimes_slow \(id [0-9]+\): the kernel will not' perf-bpf latency --prog sometimes_slow
}

test_bad_options() {
	refuses 'name the programs to time' perf-bpf latency
	refuses "bad value '50' for --above" perf-bpf latency --prog 1 --above 50
	refuses 'at most 1000 runs' perf-bpf latency --prog 1 -n 1001
}
