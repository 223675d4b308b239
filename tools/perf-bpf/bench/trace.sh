# SPDX-License-Identifier: GPL-2.0-only
# trace against bpftrace's start and perf trace's cost, and how many lines it keeps up with.

MARKS=$BUILD/tests/scriptlets/marks.o

# The peers want tracefs mounted, which is not to outlast them. We pay for the same steps.
with_tracefs() {
	# shellcheck disable=SC2016 # the inner shell expands it
	printf '#!/bin/sh\nexec unshare -m sh -c %s sh "$@"\n' \
		"'mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing; exec \"\$@\"'" >with-tracefs
	chmod +x with-tracefs
}

bench_start() {
	local ours=(perf-bpf trace --no-syscalls -e hello.c /bin/true)
	local theirs=(bpftrace -q -c /bin/true -e
		'tracepoint:syscalls:sys_enter_openat /pid == cpid/ { printf("Hello, world\n"); }')

	need_root
	need bpftrace
	with_tracefs
	rm -rf .cache/perf-bpf/scriptlets
	RUNS=1 measure "perf-bpf, first ever" ./with-tracefs "${ours[@]}"
	assert_grep 'Hello, world' <("${ours[@]}")
	./with-tracefs "${theirs[@]}" >said 2>&1
	assert_grep 'Hello, world' said

	RUNS=7 measure bpftrace ./with-tracefs "${theirs[@]}"
	RUNS=7 measure perf-bpf ./with-tracefs "${ours[@]}"
	RUNS=7 measure "perf-bpf, with system calls" ./with-tracefs perf-bpf trace -e hello.c /bin/true
	figure "bpftrace's CPU time over ours" "${CPU[bpftrace]} / ${CPU[perf-bpf]}"
	target "bpftrace's time over ours" "${WALL[bpftrace]} / ${WALL[perf-bpf]}" '> 1'
}

# inside NAME TRACER...: as measure, but of dd alone, without the tracer's start and end.
inside() {
	local name=$1 run
	shift
	for ((run = 0; run < 3; run++)); do
		./with-tracefs "$@" stopwatch dd if=/dev/zero of=/dev/null bs=1 count=100000 status=none 2>inside.err ||
			fail "$* failed: $(tail -n 5 inside.err)"
	done >inside.out
	read -r "WALL[$name]" "CPU[$name]" _ < <(sort -g inside.out)
	printf '  %-34s %8.3f s  %8.3f s of CPU\n' "dd under $name" "${WALL[$name]}" "${CPU[$name]}"
}

count_dd_calls() {
	grep -Ec ' dd/[0-9]+ (read|write)\(' trace.txt
}

bench_slowdown() {
	local perf name best=

	need_root
	need_perf
	with_tracefs
	inside nothing
	for perf in "${PERFS[@]}"; do
		name=$("$perf" version | cut -d ' ' -f 1,3)
		inside "$name" "$perf" trace -o trace.txt --
		figure "% of the calls that it printed" "$(count_dd_calls) / 2000"
		best=$(least "${WALL[$name]}" "$best")
	done
	inside perf-bpf perf-bpf trace -o trace.txt --
	figure "% of the calls that it printed" "$(count_dd_calls) / 2000"
	target "dd's time under perf over ours" "$best / ${WALL[perf-bpf]}" '>= 1'
}

bench_lines() {
	local count=500000 rate=100000

	need_root
	RUNS=1 measure "at $rate a second" perf-bpf trace --no-syscalls -e "$MARKS" -o trace.txt calls storm $count $rate
	assert_between "${WALL[at $rate a second]}" 0 "$(calc "$count / $rate + 1")" "seconds that it took"
	target "lines lost" "$count - $(grep -c ': mark ' trace.txt)" '== 0'

	RUNS=1 measure "as fast as they come" perf-bpf trace --no-syscalls -e "$MARKS" -o trace.txt calls storm 3000000
	figure "thousands printed a second" "$(grep -c ': mark ' trace.txt) / ${WALL[as fast as they come]} / 1000"
}
