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
	local run
	for ((run = 0; run < ${RUNS:-3}; run++)); do
		time_once "${@:2}"
	done >measure.out
	take_run "$1" 1 <measure.out
}

time_once() {
	stopwatch "$@" 2>measure.err || fail "$* failed: $(tail -n 5 measure.err)"
}

# take_run NAME RANK: of the runs on stdin, by wall time.
take_run() {
	read -r "WALL[$1]" "CPU[$1]" "RSS[$1]" < <(sort -g | sed -n "$2p")
	printf '  %-34s %8.3f s  %8.3f s of CPU  %7.1f MiB\n' "$1" "${WALL[$1]}" "${CPU[$1]}" "${RSS[$1]}"
}

# race_perfs ROUNDS ARGUMENT...: each perf runs in each round, and we run before and after it. Sets the
# figures of "perf-bpf" and of the better "perf" to medians: the best of many short runs would find a quiet
# moment of the machine, which a long run cannot. If set, PERF_COMMAND is a script that runs the perf $0.
race_perfs() {
	local rounds=$1 round perf name
	shift

	rm -f ./*.runs
	for ((round = 0; round < rounds; round++)); do
		for perf in "${PERFS[@]}"; do
			name=$("$perf" version | cut -d ' ' -f 1,3)
			for _ in 1 2 3; do time_once perf-bpf "$@"; done >>perf-bpf.runs
			time_once ${PERF_COMMAND:+bash -o pipefail -c "$PERF_COMMAND"} "$perf" "$@" >>"$name.runs"
			for _ in 1 2 3; do time_once perf-bpf "$@"; done >>perf-bpf.runs
		done
	done

	unset 'WALL[perf]' 'CPU[perf]' 'RSS[perf]'
	for name in *.runs; do
		name=${name%.runs}
		take_run "$name" $((($(wc -l <"$name.runs") + 1) / 2)) <"$name.runs"
		[ "$name" = perf-bpf ] || keep_better "$name"
	done
}

keep_better() {
	WALL[perf]=$(least "${WALL[$1]}" "${WALL[perf]:-}")
	CPU[perf]=$(least "${CPU[$1]}" "${CPU[perf]:-}")
	RSS[perf]=$(least "${RSS[$1]}" "${RSS[perf]:-}")
}

# measure_perfs ARGUMENT...: measures each of PERFS, and gives the name "perf" the best of each figure.
measure_perfs() {
	local perf name
	for perf in "${PERFS[@]}"; do
		name=$("$perf" version | cut -d ' ' -f 1,3)
		measure "$name" "$perf" "$@"
		keep_better "$name"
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
