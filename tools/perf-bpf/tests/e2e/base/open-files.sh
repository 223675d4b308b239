# SPDX-License-Identifier: GPL-2.0-only
# Under any limit on open files, a command either runs in full or says that the limit is too low.
. "$TESTS/zoo.sh"

HOT=$FIXTURES/hot-amd64.data
TOO_LOW="^perf-bpf: .*too many open files.*raise 'ulimit -Hn'"

# LeakSanitizer needs descriptors of its own, and does not work under strace.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0

# Below this, the dynamic linker cannot open our libraries.
least_limit() {
	local limit

	for limit in {3..64}; do
		! prlimit --nofile="$limit" perf-bpf --version >/dev/null 2>&1 || break
	done
	echo "$limit"
}

# runs_under LIMIT COMMAND...: false if it was refused. Fails the test if it gave another reason.
runs_under() {
	local limit=$1 status=0
	shift

	prlimit --nofile="$limit" "$@" >out 2>said || status=$?
	[ $status != 0 ] || return 0

	# mem record says this before it opens anything, whatever the limit.
	sed -i '/has no events that sample memory accesses/d' said
	[ $status = 1 ] && [ "$(wc -l <said)" = 1 ] && grep -Eq "$TOO_LOW" said ||
		fail "$* ended with $status at a limit of $limit:"$'\n'"$(cat said)"
	return 1
}

# sweep ARGUMENT...: goes up from $FROM in steps of $STEP to the first limit that perf-bpf accepts. No
# system call may run out of descriptors there, since that is how a result becomes incomplete.
sweep() {
	local limit

	need strace
	limit=${FROM:-$(least_limit)}
	until runs_under "$limit" perf-bpf "$@"; do
		limit=$((limit < 16 ? limit + 1 : limit + ${STEP:-16}))
		[ "$limit" -le 1024 ] || fail "perf-bpf $* is refused at the usual limit"
	done

	strace -f -Z -o failed prlimit --nofile="$limit" perf-bpf "$@" >out 2>said ||
		assert_grep "$TOO_LOW" said
	assert_no_grep EMFILE failed
}

test_readers() {
	sweep report -i "$HOT" --kallsyms "$FIXTURES/hot-amd64.kallsyms.gz"
	sweep script -i "$FIXTURES/maps-old.data"
	sweep annotate -i "$HOT"
	sweep progs -i "$HOT"
	sweep diff "$FIXTURES/maps-old.data" "$FIXTURES/maps-new.data"
	sweep export --to html -o page.html -i "$HOT"
	sweep sched latency -i "$FIXTURES/sched-amd64.data"
}

test_recorders() {
	need_root
	sweep record -a true
	sweep progs -d 0.1
	sweep top -d 0.1 -n 1 --stdio
	sweep mem record true
	sweep sched record true
}

test_stat_trace_and_check() {
	need_root
	sweep stat -a true
	sweep trace -e close true
	sweep check
}

test_many_events() {
	need_root
	sweep record -o many.data -e "$(printf 'cs,%.0s' {1..40})cs" true
	sweep stat -e "$(printf 'cs,%.0s' {1..100})cs" true
}

# Run statistics keep programs open, which must leave room for the scans.
test_many_programs() {
	need_root
	in_background zoo 300 crowd 300 >loaded
	eventually test -s loaded
	sweep progs -d 0.1 --all
}

# Below the reserve of 128, nothing that needs a guest is reached.
test_many_counted_programs_and_shared_counters() {
	local FROM=128

	need_guest 6.1
	start_zoo steady:none two_maps:none
	STEP=8 sweep stat -b "${ID[steady]},${ID[two_maps]}" -e cs true
	STEP=8 sweep stat --bpf-counters -a -e cs,faults,migrations,cpu-clock true
}

test_a_low_soft_limit_is_raised_but_not_for_the_workload() {
	perf-bpf report -i "$HOT" >expected 2>/dev/null
	prlimit --nofile="$(least_limit):" perf-bpf report -i "$HOT" 2>/dev/null | cmp - expected
	need_root
	assert_eq "$(prlimit --nofile=12: perf-bpf record sh -c 'ulimit -Sn' 2>/dev/null)" 12 limit
}

test_inherited_descriptors_count() {
	local fd

	for fd in {10..299}; do
		eval "exec $fd</dev/null"
	done
	refuses "$TOO_LOW" prlimit --nofile=300 perf-bpf report -i "$HOT"
}
