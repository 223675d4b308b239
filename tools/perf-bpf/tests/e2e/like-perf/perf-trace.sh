# SPDX-License-Identifier: GPL-2.0-only
# trace beside perf's.
. "$TESTS/like-perf.sh"
. "$TESTS/tracing.sh"

test_each_flag_is_taken_or_refused_with_a_reason() {
	check_flags trace
}

# perfs_trace ARGUMENT...: into the file "perfs". perf needs tracefs to be mounted.
perfs_trace() {
	need_perf_from 6.12
	# shellcheck disable=SC2016 # the inner shell expands them
	unshare -m sh -c 'mount -t tracefs none /sys/kernel/tracing; exec "$@"' sh \
		"$PERF" trace -o perfs "$@" 2>/dev/null
}

faults_of_touch() {
	sed -En 's/.* \( 0.000 ms\): toucher.[0-9]+ (minfault \[touch[^ ]*\] => [^ ]*@).*/\1/p' "$1" | uniq -c
}

test_page_faults_name_the_code_and_the_data() {
	need_tracing
	trace -F all toucher
	assert_no_grep 'mmap\(' out
	assert_grep '^ +24 minfault .* //anon@$' <(faults_of_touch out)
	perfs_trace -F all toucher
	diff <(faults_of_touch perfs) <(faults_of_touch out)

	trace -F min -s toucher
	assert_grep '^ toucher .*, [0-9]+ minfaults$' out
}

test_calls_have_their_callers() {
	local mode

	need_tracing
	for mode in '--call-graph fp' '--max-stack 3'; do
		# shellcheck disable=SC2086 # two words
		trace $mode -e nanosleep --max-events 1 sleeper
		assert_grep '^ {39}syscall \(/.*libc' <(sed -n 2p out)
		assert_grep "^ {39}sleep_often \(/.*/sleeper\)$" out
	done
	assert_eq "$(wc -l <out)" 4
	perfs_trace --call-graph dwarf -e nanosleep --max-events 1 sleeper || true
	diff <(grep -v kernel.kallsyms perfs | sed -n 2,4p) <(tail -n 3 out)

	trace --min-stack 100 -e openat true
	assert_empty out
}

test_the_summary_lists_each_calls_errors() {
	need_tracing
	set -- --errno-summary -e chdir sh -c 'exec 2>&-; cd /none; cd /none; cd /etc/passwd; true'
	trace "$@"
	assert_eq "$(grep -P '^\t' out | xargs)" 'ENOENT: 2 ENOTDIR: 1'
	perfs_trace "$@"
	diff <(grep -P '^\t' perfs) <(grep -P '^\t' out)
}

test_tracepoints_switch_tracing_on_and_off() {
	need_tracing
	set -- -e syscalls:sys_enter_chdir,syscalls:sys_enter_umask,write --no-comm \
		--switch-on syscalls:sys_enter_chdir --switch-off syscalls:sys_enter_umask
	trace "$@" bash -c 'echo a; cd /; echo bb; umask 0; echo ccc' >/dev/null
	assert_eq "$(wc -l <out)" 1
	assert_grep '\): [0-9]+ write\(.*count: 3\)' out

	trace "$@" --show-on-off-events bash -c 'cd /; umask 0; umask 0'
	assert_eq "$(grep -o 'sys_enter_[a-z]*' out | xargs)" 'sys_enter_chdir sys_enter_umask'
	refuses 'is not being traced' perf-bpf trace --switch-on sched:sched_switch true
}

test_a_delay_leaves_out_the_start() {
	need_tracing
	perf-bpf trace -o out -D 100000 true 2>err
	assert_empty out
	assert_no_grep warning err

	perf-bpf trace -o out -D 50 -e getpgid --max-events 1 \
		sh -c 'while sleep 0.01; do calls storm 1; done' 2>err
	assert_eq "$(marks)" 1
}

test_a_users_processes_are_traced() {
	need_tracing
	start_stranger
	setpriv --reuid 54321 sh -c 'while sleep 0.01; do :; done' &
	# shellcheck disable=SC2064 # the ids are wanted now
	trap "kill $(jobs -p | xargs)" EXIT
	eventually grep -q '^Uid:.54321' "/proc/$!/status"
	trace -u 54321 -e getpgid,clock_nanosleep --max-events 5
	assert_eq "$(grep -c 'sleep/.*clock_nanosleep' out)" "$(wc -l <out)"
}
