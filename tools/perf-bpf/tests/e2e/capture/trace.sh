# SPDX-License-Identifier: GPL-2.0-only
# trace: system calls, tracepoints and targets.
. "$TESTS/tracing.sh"

# Brings our lines and strace's to one form: no names, prefixes or zeroes, and flags in order.
normalise() {
	sed -n '/^getpgid(\(pid: \)\?-1)/,/^getpgid(\(pid: \)\?-2)/p' | sed -E '
		s/buf: 0x[0-9a-f]+/""\.\.\./; s/\b[a-z_]+: //g; s/\) += /) = /
		s/AT_FDCWD<[^>]*>/CWD/g; s/( = [0-9]+)<.*/\1/; s/>\(deleted\)/>/; s/ \(flags.*//
		s/\b(O|AT|SEEK|LOCK|F|PROT|MAP|MADV|RENAME|AF|SOCK)_//g; s/SIGUSR/USR/; s/_OK//g
		s/\\303\\251/é/g; s/\\33"/\\033"/g; s/, 0\)/)/
		s/(<[^>]*)\\"file\\"/\1"file"/g' | awk '
		function sorted(flags,  n, word, i, j, swap) {
			n = split(flags, word, "|")
			for (i = 1; i <= n; i++)
				for (j = i + 1; j <= n; j++)
					if (word[j] < word[i]) { swap = word[i]; word[i] = word[j]; word[j] = swap }
			for (i = 2; i <= n; i++)
				word[1] = word[1] "+" word[i]
			return word[1]
		}
		{
			while (match($0, /[A-Z_]+(\|[A-Z_]+)+/))
				$0 = substr($0, 1, RSTART - 1) sorted(substr($0, RSTART, RLENGTH)) substr($0, RSTART + RLENGTH)
			print
		}'
}

test_agrees_with_strace() {
	also_in_guest
	need_tracing
	need strace
	strace -y -s 0 -o theirs calls sequence
	trace calls sequence

	normalise <theirs >want
	events | normalise >got
	assert_eq "$(wc -l <want)" 35 "calls that strace saw"
	diff -u want got
}

test_lines_look_like_perfs() {
	need_tracing
	trace calls structs
	assert_grep '^     0\.000 \( *[0-9]+\.[0-9]{3} ms\): calls/[0-9]+ execve\(filename: ".*/calls", argv: \["calls", "structs"\], envp: 0x[0-9a-f]+\) = 0$' <(head -n 1 out)
	assert_grep '^ +[0-9]+\.[0-9]{3} \( {9}\): calls/[0-9]+ exit_group\(\) {58}= \?$' <(tail -n 1 out)

	events >lines
	assert_grep '^connect\(fd: -1, uservaddr: \{ \.family: INET, port: 80, addr: 192\.0\.2\.1 \}, addrlen: 16\) = -1 EBADF \(Bad file descriptor\)$' lines
	assert_grep '^bind\(fd: -1, umyaddr: \{ \.family: UNIX, path: "some/socket" \}' lines
	assert_grep '^clock_nanosleep\(which_clock: MONOTONIC, rqtp: \{ \.tv_sec: 0, \.tv_nsec: 60000000 \}\) = 0$' lines
	assert_grep '^syscall_1000\(0x1, 0x2, 0x3, 0x4, 0x5, 0x6\) = -1 ENOSYS ' lines
	assert_no_grep 'continued|sigreturn' lines
}

test_arguments_follow_the_call() {
	need_tracing
	trace calls oddities
	events >lines
	assert_grep '^connect\(.* \{ \.family: INET6, port: 53, addr: ::1 \}' lines
	assert_grep '^fcntl\(fd: [0-9]+<socket:\[[0-9]+\]>, cmd: SETFL, arg: RDWR\|NONBLOCK\) = 0$' lines
	assert_grep '^futex\(uaddr: 0x[0-9a-f]+, op: WAKE\|PRIVATE_FLAG, val: 3\) = 0$' lines
	assert_grep '^flock\(fd: -1, cmd: SH\|0x1000\) = -1 ' lines
	assert_grep '^bpf\(cmd: 1000, uattr: 0, size: 0\) = -1 EINVAL ' lines
	assert_grep '^bpf\(cmd: MAP_FREEZE\|COMMON_ATTRS, map_fd: [0-9]+<socket:' lines
	assert_grep '^rt_sigsuspend\(.*\) = \? ERESTARTNOHAND \(Interrupted by a signal\)$' lines
	assert_grep '^rt_sigreturn\(\) = -1 EINTR ' lines
}

test_arguments_are_numbers_without_tracefs() {
	need_tracing
	unshare -m sh -c 'umount -a -t tracefs; exec setpriv --bounding-set=-all,+bpf,+perfmon \
		perf-bpf trace -o out -e getpgid calls storm 1' 2>err || skip "$(cat err)"
	assert_grep 'arguments will be bare numbers.*run as root' err
	assert_grep ' getpgid\(0xf{16}, ' out
}

test_reads_strings_in_untouched_pages() {
	need_tracing
	trace -e openat,execve,write calls untouched
	events >lines
	assert_grep '^write\(fd: [0-9]+</memfd:strings>' lines
	assert_grep '^openat\(dfd: CWD, filename: "/no/such/file", flags: RDONLY\) = -1 ENOENT' lines
	assert_grep '^execve\(filename: "/bin/true", argv: \["/bin/true", "an argument"\]\) = 0$' lines
}

test_marks_what_it_cuts() {
	need_tracing
	# shellcheck disable=SC2046 # they are to be words
	trace -e execve true "$(printf '%02000d' 0)" $(seq 2 40)
	assert_grep '\["true", "0{1023}"\.\.\., "2", .* "31", \.\.\.\]' out
}

test_names_pipes_and_files_across_mounts() {
	need_tracing
	mkdir mount
	trace -e write unshare -m sh -c 'mount -t tmpfs none mount; mkdir mount/in; echo a | cat >mount/in/file'
	assert_grep ' write\(fd: 1<pipe:\[[0-9]+\]>' out
	grep -qF " write(fd: 1<$(pwd -P)/mount/in/file>" out
}

test_decodes_a_loaders_bpf_calls() {
	need_tracing
	trace -e bpf -- perf-bpf trace -e "$MARKS" --no-syscalls true
	events >lines
	assert_grep '^bpf\(cmd: MAP_CREATE, map_type: PERF_EVENT_ARRAY, map_name: "__bpf_stdout__", key_size: 4, value_size: 4, max_entries: [0-9]+\) = [0-9]+$' lines
	assert_grep '^bpf\(cmd: PROG_LOAD, prog_type: RAW_TRACEPOINT, prog_name: "perf_bpf_fork", insn_cnt: [0-9]+, license: "GPL"\) = [0-9]+$' lines
	assert_grep '^bpf\(cmd: RAW_TRACEPOINT_OPEN, name: "task_newtask", prog_fd: [0-9]+<anon_inode:bpf-prog perf_bpf_fork>\)' lines
	assert_grep '^bpf\(cmd: LINK_CREATE, prog_fd: [0-9]+<anon_inode:bpf-prog sys_enter_getpg>, attach_type: PERF_EVENT, target: [0-9]+\)' lines
	assert_grep '^bpf\(cmd: MAP_UPDATE_ELEM, map_fd: [0-9]+<anon_inode:bpf-map __bpf_stdout__>, key: 0x' lines
}

names() {
	events | sed 's/(.*//' | sort -u | xargs
}

test_chooses_calls() {
	need_tracing
	trace -e 'flock,*linkat' -e '!unlink*' calls sequence
	assert_eq "$(names)" "flock linkat symlinkat" "calls"
	trace -e '!mmap,close*' calls sequence
	assert_no_grep ' (mmap|close|close_range)\(' out
	assert_grep ' munmap\(' out
}

test_filters_by_result_and_duration() {
	need_tracing
	trace --failure calls sequence
	assert_eq "$(grep -vc ' = -1 E' out)" 0 "calls that did not fail"
	assert_grep 'mkdirat.* = -1 EEXIST' out

	trace --duration 50 calls structs
	assert_grep ' clock_nanosleep\(which_clock' out
	assert_eq "$(tr -d '()' <out | awk '$2 < 50')" "" "calls that were too short"

	trace --max-events 3 -e getpgid calls storm 100
	assert_eq "$(marks)" "1 2 3" marks
}

test_summary_agrees_with_the_lines() {
	need_tracing
	trace -S calls sequence
	assert_grep '^ calls \([0-9]+\), [0-9]+ events, 100\.0%$' out
	assert_grep '^   mkdirat +2 +1( +[0-9]+\.[0-9]{3}){4} +[0-9.]+%$' out
	assert_eq "$(awk '$1 == "close" { print $2 }' out)" "$(grep -c ' close(' out)" "closes"

	trace -s --format json -e getpgid,clock_nanosleep calls storm 7
	assert_eq "$(jq -c '.syscalls[] | [.comm, .syscall, .calls, .errors, .min_ns <= .avg_ns, .avg_ns <= .max_ns]' out)" \
		'["calls","getpgid",7,7,true,true]'

	trace -s --format csv -e getpgid sh -c 'calls storm 3; calls storm 1; calls storm 2'
	assert_eq "$(cut -d , -f 5 out | xargs)" "calls 1 2 3" "the threads, the busiest last"
}

test_tracepoints_come_between_the_halves_of_a_call() {
	need_tracing
	trace -e sched:sched_switch,clock_nanosleep calls structs
	events | sed -n '/^clock_nanosleep/,/continued/p' >lines
	assert_grep '^clock_nanosleep\(.*\) \.\.\.$' <(head -n 1 lines)
	assert_grep '^sched:sched_switch\(.*calls.*\)$' lines
	assert_eq "$(tail -n 1 lines)" "... [continued]: clock_nanosleep() = 0"

	trace -e syscalls:sys_enter_getpgid --filter 'pid & 1' calls storm 2
	assert_eq "$(names) $(wc -l <out)" "syscalls:sys_enter_getpgid 1" "events"
}

test_follows_children_and_no_stranger() {
	need_tracing
	start_stranger
	trace -e getpgid sh -c 'sleep 0.1; exec calls family'
	assert_eq "$(marks)" "1 2 3 4" marks
	trace -e getpgid --no-inherit calls family
	assert_eq "$(marks)" 1 "marks without children"
}

test_works_in_a_pid_namespace() {
	need_tracing
	start_stranger
	unshare -pf --mount-proc perf-bpf trace -o out -e "getpgid,$SCRIPTLETS/channels.c" \
		sh -c 'sleep 0.1; calls family; unshare -pf calls storm 1'
	assert_eq "$(marks)" "1 2 3 4 1" marks
	assert_eq "$(grep -Ec ' calls/[0-9]{1,2} words: a mark$' out)" 5 "lines"
}

# attach OPTION ID: traces "calls waiting", whose polling shows when the trace has begun.
attach() {
	local tracer
	perf-bpf trace -o out "$@" &
	tracer=$!
	eventually grep -qs 'sleep(' out
	touch go
	wait "$tracer"
	rm go ready
}

test_attaches_to_processes_and_threads() {
	local pid thread
	need_tracing
	start_stranger

	calls waiting go >ready &
	pid=$!
	eventually test -s ready
	attach -p "$pid"
	assert_eq "$(marks)" "5 1 2 3 4" "marks of the process"

	rm out
	calls waiting go >ready &
	pid=$!
	eventually test -s ready
	thread=$(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 ! -name "$pid" -printf %f)
	attach -t "$thread"
	assert_eq "$(marks)" 5 "marks of the thread"
}

test_whole_machine_is_all_but_ourselves() {
	local tracer hidden
	need_tracing
	(while sleep 0.01; do calls storm 1; done) &
	hidden=$!
	# shellcheck disable=SC2064 # the id is wanted now
	trap "kill $hidden" EXIT

	perf-bpf trace -a -m 64M -e getpgid,write,poll,ppoll,wait4 --filter-pids "$hidden" -o out &
	tracer=$!
	eventually grep -qs 'getpgid(pid: -1)' out
	kill -TERM "$tracer"
	wait "$tracer"
	assert_no_grep "^[^:]*: [^ ]*/($tracer|$hidden) " out
}

test_passes_on_the_status_and_survives_its_reader() {
	local status=0
	need_tracing
	perf-bpf trace -e close sh -c 'exit 7' >out || status=$?
	assert_eq "$status" 7 status
	assert_grep ' close\(' out

	refuses 'cannot write the output: No space' perf-bpf trace -o /dev/full true
	{ perf-bpf trace calls storm 1000000000 1000 2>err || true; } | head -n 1 >first
	assert_grep execve first
	assert_empty err
}

# The first write of all is the recorder's, while the command is still being held back.
test_a_recorder_that_fails_at_once_ends_it() {
	need_tracing
	need strace
	! ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null -e inject=write:error=EIO:when=1 \
		perf-bpf trace -e close touch ran 2>err || fail "it succeeded"
	assert_grep 'cannot write .*Input/output error' err
	[ ! -e ran ] || fail "the command ran"
}

test_times_start_at_the_first_line() {
	need_tracing
	trace -a --max-events 1 -e syscalls:sys_enter_sendto,sched:sched_process_exit true
	assert_grep '^ +0\.000 ' out
}

test_refuses_with_a_fix() {
	need_tracing
	refuses "no system call matches 'opneat'" perf-bpf trace -e opneat touch ran
	refuses 'no such tracepoint' perf-bpf trace -e sched:nonsense touch ran
	refuses "is no tracepoint; sample it" perf-bpf trace -e cpu-clock:u touch ran
	refuses 'nothing to trace; add -e' perf-bpf trace --no-syscalls touch ran
	refuses 'leave out them or --no-syscalls' perf-bpf trace --no-syscalls -s touch ran
	refuses 'for the summary alone' perf-bpf trace --format json touch ran
	refuses 'quote in --clang-opt is not closed' perf-bpf trace --clang-opt "'a" touch ran
	refuses 'names no macro' perf-bpf trace --define 100 touch ran
	refuses 'cannot write no/folder' perf-bpf trace -o no/folder touch ran
	refuses "cannot run 'no-such-command'" perf-bpf trace no-such-command
	refuses 'no process or thread' perf-bpf trace -p 4194303
	refuses 'takes CAP_BPF and CAP_PERFMON; run as root' \
		setpriv --bounding-set=-all --inh-caps=-all perf-bpf trace touch ran
	[ ! -e ran ] || fail "the command ran"
}
