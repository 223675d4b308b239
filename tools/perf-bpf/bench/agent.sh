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

# Runs a second of the program that counts in the map COUNTER.
rate_of() {
	local before started

	before=$(runs_of "$1") started=$EPOCHREALTIME
	sleep 2
	calc "(($(runs_of "$1") - $before + 2 ^ 32) % 2 ^ 32) / ($EPOCHREALTIME - $started)"
}

# A program of one lookup, which is the worst case for run statistics. Each round is a pair, since
# a shared machine's own speed drifts by more than what is measured.
bench_added_to_programs() {
	local counter alone

	need bpftool
	start_loader make-maps small:hash:64:64:run=looks_up
	counter=$(newest_run_counter)
	for _ in $(seq 31); do
		alone=$(rate_of "$counter")
		start_agent
		sleep 1
		calc "100 * ($alone / $(rate_of "$counter") - 1)"
		echo
		stop_agent
	done | sort -g >pairs
	figure 'lower quartile' "$(sed -n 8p pairs)"
	figure 'upper quartile' "$(sed -n 24p pairs)"
	target 'percent added, the median' "$(sed -n 16p pairs)" '< 1'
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
