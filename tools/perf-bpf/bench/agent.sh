# SPDX-License-Identifier: GPL-2.0-only
# What it costs to leave the agent running, with its defaults.
# shellcheck source=../tests/serving.sh
. "$TESTS/serving.sh"

# Taking samples and counting runs happen in other processes, so only the agent's own figures have them.
bench_budget_with_1000_programs() {
	local before own

	start_zoo crowd 1000
	start_loader bpfrun "$STAGED" one_copy 600
	start_agent
	sleep 15
	scrape
	before=$(metric agent_cpu_seconds_total)
	own=$(cpu_time_of "$AGENT")
	for _ in $(seq 8); do
		sleep 15
		scrape
	done
	target 'percent of a CPU' "($(cpu_time_of "$AGENT") - $own) / 1.2" '< 0.5'
	figure 'with its samples and statistics' "($(metric agent_cpu_seconds_total) - $before) / 1.2"
	target 'MiB at the peak' "$(awk '/^VmHWM/ { print $2 / 1024 }' "/proc/$AGENT/status")" '< 50'
	stop_agent
}

# runs_since COUNT: how often the program has run since its counter was COUNT, which wraps.
runs_since() {
	calc "($(runs_of "$COUNTER") - $1 + 2 ^ 32) % 2 ^ 32"
}

runs_a_second() {
	local before started

	before=$(runs_of "$COUNTER") started=$EPOCHREALTIME
	sleep 1
	calc "$(runs_since "$before") / ($EPOCHREALTIME - $started)"
}

timed_runs() {
	bpftool -j prog show | jq --argjson map "$COUNTER" \
		'map(select(.map_ids // [] | index($map)).run_cnt // 0) | add'
}

# slowdown_with OPTION...: the median of pairs, since a shared machine's own speed drifts.
slowdown_with() {
	local alone

	for _ in $(seq 7); do
		alone=$(runs_a_second)
		start_agent "$@"
		sleep 0.5
		calc "$alone / $(runs_a_second) - 1"
		echo
		stop_agent
	done | sort -g | sed -n 4p
}

# A program of one lookup, which is the worst case for run statistics. The drift is ten times the
# target, so both costs are magnified, and then scaled back to the defaults.
bench_added_to_programs() {
	local sampling timing runs timed

	need bpftool
	start_loader make-maps small:hash:64:64:run=looks_up
	COUNTER=$(newest_run_counter)
	sampling=$(calc "$(slowdown_with -F 19400) / 200")
	timing=$(slowdown_with --run-stats)

	start_agent
	runs=$(runs_of "$COUNTER") timed=$(timed_runs)
	sleep 30
	timed=$(calc "($(timed_runs) - $timed) / $(runs_since "$runs")")
	stop_agent

	figure 'percent added by samples' "100 * $sampling"
	figure 'percent added to a timed run' "100 * $timing"
	figure 'percent of runs that are timed' "100 * $timed"
	target 'percent added in all' "100 * ($sampling + $timing * $timed)" '< 1'
}

load_and_scrape() {
	for _ in $(seq "$1"); do
		load-progs 1000 >/dev/null
		sleep 0.2
		scrape
	done
}

# The window keeps 5 s, so that it is full when memory is first read.
bench_memory_over_100000_loads() {
	local before

	start_loader bpfrun "$STAGED" one_copy 600
	start_agent --keep 5s
	load_and_scrape 30
	before=$(memory_of "$AGENT")
	load_and_scrape 100
	figure 'MiB after 30,000 loads' "$before"
	target 'growth over 100,000 more' "$(memory_of "$AGENT") / $before" '< 1.1'
	stop_agent

	start_agent
	load_and_scrape 100
	target 'peak MiB with 5 minutes kept' "$(awk '/^VmHWM/ { print $2 / 1024 }' "/proc/$AGENT/status")" '< 50'
	stop_agent
}
