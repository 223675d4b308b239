# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# What every benchmark starts with, on top of what the tests have. A benchmark is a function
# bench_NAME() in one of the other files here.
# shellcheck source=../tests/lib.sh
. "$TESTS/lib.sh"

export PATH=$BUILD/bench/tools:$PATH
declare -gA WALL CPU RSS
MISSED=0

# calc EXPRESSION
calc() {
	awk "BEGIN { printf \"%.6g\", $1 }"
}

# measure NAME COMMAND...: the best of RUNS whole processes, with stdout thrown away.
# Sets WALL[NAME] and CPU[NAME] in seconds, and RSS[NAME] in MiB.
measure() {
	local name=$1 run
	shift
	for ((run = 0; run < ${RUNS:-3}; run++)); do
		stopwatch "$@" 2>measure.err || fail "$* failed: $(tail -n 5 measure.err)"
	done >measure.out
	read -r "WALL[$name]" "CPU[$name]" "RSS[$name]" < <(sort -g measure.out)
	printf '  %-34s %8.3f s  %8.3f s of CPU  %7.1f MiB\n' "$name" \
		"${WALL[$name]}" "${CPU[$name]}" "${RSS[$name]}"
}

# measure_perfs ARGUMENT...: measures each of PERFS, and gives the name "perf" the best of each figure.
measure_perfs() {
	local perf name
	for perf in "${PERFS[@]}"; do
		name=$("$perf" version | cut -d ' ' -f 1,3)
		measure "$name" "$perf" "$@"
		WALL[perf]=$(least "${WALL[$name]}" "${WALL[perf]:-}")
		CPU[perf]=$(least "${CPU[$name]}" "${CPU[perf]:-}")
		RSS[perf]=$(least "${RSS[$name]}" "${RSS[perf]:-}")
	done
}

least() {
	printf '%s\n' "$@" | grep . | sort -g | sed -n 1p
}

# In seconds, with its threads that have ended.
cpu_time_of() {
	awk -v hertz="$(getconf CLK_TCK)" '{ print ($14 + $15) / hertz }' "/proc/$1/stat"
}

memory_of() {
	awk '/^RssAnon/ { print $2 / 1024 }' "/proc/$1/status"
}

# percent_of_a_cpu PID SECONDS
percent_of_a_cpu() {
	local before
	before=$(cpu_time_of "$1")
	sleep "$2"
	calc "100 * ($(cpu_time_of "$1") - $before) / $2"
}

newest_run_counter() {
	bpftool -j map show name make_map.bss | jq '[.. | .id? // empty] | max'
}

# runs_of MAP: the count that a program of make-maps keeps in its .bss.
runs_of() {
	bpftool -j map dump id "$1" | jq '.[0].formatted.value[".bss"][0].nr_runs'
}

# figure WHAT EXPRESSION: one that has no target.
figure() {
	printf '  %-34s %8.2f\n' "$1" "$(calc "$2")"
}

# target WHAT EXPRESSION '>= 5'
target() {
	local verdict=met
	# shellcheck disable=SC2034 # bench/run exits with it
	[ "$(calc "(($2) $3)")" = 1 ] || verdict=MISSED MISSED=1
	printf '  %-34s %8.2f    target %s: %s\n' "$1" "$(calc "$2")" "$3" "$verdict"
}
