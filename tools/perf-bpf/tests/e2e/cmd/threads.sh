# SPDX-License-Identifier: GPL-2.0-only
# Every kind of thread that we have, at work. 'scripts/test --races' runs these under ThreadSanitizer,
# which makes a command fail if it has a data race.
. "$TESTS/recording.sh"

export TSAN_OPTIONS=halt_on_error=1

# Enough samples for many batches, so that reading overlaps with visiting.
make_long_recording() {
	awk -v seed=1 -v count=60000 -v precise=0 -f "$TESTS/stacks.awk" | restack "$FIXTURES/hot-amd64.data" perf.data
}

# same_on_any_threads ARGUMENT...
same_on_any_threads() {
	perf-bpf "$@" -j 1 >one
	perf-bpf "$@" -j 4 >four
	assert_between "$(wc -l <one)" 3 1e9 "lines from $1"
	cmp one four
}

test_readers() {
	local symbols=(--kallsyms "$FIXTURES/hot-amd64.kallsyms.gz" --symfs .)

	make_long_recording
	same_on_any_threads report --stdio "${symbols[@]}"
	same_on_any_threads report --stdio -s prog,helper,srcline -g graph,0,callee,srcline "${symbols[@]}"
	same_on_any_threads report --stdio --hierarchy --show-cpu-utilization -s prog,sym "${symbols[@]}"
	same_on_any_threads script -F +srcline "${symbols[@]}"
	same_on_any_threads annotate --stdio "${symbols[@]}"
	same_on_any_threads export "${symbols[@]}"
	same_on_any_threads progs -i perf.data "${symbols[@]}"
	same_on_any_threads sched timehist -i "$FIXTURES/sched-amd64.data" --symfs .
}

test_the_recorder_while_programs_come_and_go() {
	need_root
	start_workload
	perf-bpf record -q -a -g -z --run-stats --switch-output=1s -o perf.data -- \
		sh -c 'load-progs 300; sleep 1.5; load-progs 300'
	assert_between "$(find . -name 'perf.data.*' | wc -l)" 2 100 files
	perf-bpf record -q -a --call-graph dwarf -o - -- load-progs 300 | perf-bpf script -j 4 -i - >out
	assert_grep "$HEAVY" out
}

test_live_views() {
	need_root
	start_workload
	start churn sh -c 'while load-progs 20; do sleep 0.1; done'
	perf-bpf top --stdio -d 0.5 -n 3 >out
	assert_grep classify out
	perf-bpf trace -o calls -e openat -- cat workload.out >out
	assert_grep 'openat.*workload.out' calls
}
