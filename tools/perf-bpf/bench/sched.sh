# SPDX-License-Identifier: GPL-2.0-only
# sched latency and sched timehist against perf's, on a million events or more.

nr_samples() {
	perf-bpf report --stats --format json -i sched.data |
		jq '.stats[] | select(.type == "SAMPLE" and .event == null).records'
}

# Two tasks pass a byte to and fro. A round trip is four to eight events, as the scheduler likes.
record_switches() {
	need_root
	need_perf
	[ -e sched.data ] ||
		perf-bpf sched record -q -m 64M -o sched.data -- "${PERFS[0]}" bench sched pipe -l 260000 >/dev/null
	assert_between "$(nr_samples)" 1e6 3e6 events
	figure "millions of events" "$(nr_samples) / 1e6"
}

# agree COMMAND LINES: on all but so many lines of the two tasks. perf forgets a task as it exits.
agree() {
	need_perf_from 6.12
	"$PERF" sched "$1" -i sched.data 2>/dev/null | grep -F ' sched-pipe' >theirs
	perf-bpf sched "$1" -i sched.data | grep -F ' sched-pipe' >ours
	assert_between "$(comm -3 <(sort theirs) <(sort ours) | wc -l)" 0 "$2" "lines that differ"
}

# against_perf COMMAND TARGET
against_perf() {
	race_perfs 5 sched "$1" -i sched.data
	figure "perf's CPU time over ours" "${CPU[perf]} / ${CPU[perf-bpf]}"
	target "times as fast as perf" "${WALL[perf]} / ${WALL[perf-bpf]}" ">= $2"
}

bench_latency() {
	record_switches
	against_perf latency 10
	agree latency 0
}

bench_timehist() {
	record_switches
	against_perf timehist 5
	agree timehist 100
}
