# SPDX-License-Identifier: GPL-2.0-only
# What counting costs: to start, and for each context switch of everybody else.
# shellcheck source=../tests/counting.sh
. "$TESTS/counting.sh"

EVENTS=task-clock,context-switches,page-faults
ROUND_TRIPS=200000
[ -z "${PERF_BPF_GUEST:-}" ] || ROUND_TRIPS=5000

bench_a_short_command() {
	need_perf
	measure ours perf-bpf stat -e "$EVENTS" true
	measure_perfs stat -e "$EVENTS" true
	figure 'times as fast as perf' "${WALL[perf]} / ${WALL[ours]}"
}

# switch_under NAME N TOOL: sets CPU[NAME] with N sessions running.
switch_under() {
	local name=$1 session sessions=()
	for ((session = 0; session < $2; session++)); do
		sessions+=("session$session")
		start_session "session$session" "$3" --bpf-counters --bpf-attr-map "$MAP" -a -e "$EVENTS"
	done
	RUNS=5 measure "$name" busywork switches "$ROUND_TRIPS"
	end_sessions "${sessions[@]}"
	[ "$2" = 0 ] || assert_between "$(value_of context-switches session0.csv)" "$ROUND_TRIPS" 1e12
}

# cost NAME: the nanoseconds that it added to each switch.
cost() {
	figure "ns a switch, $1" "(${CPU[$1]} - ${CPU[nobody]}) * 1e9 / (2 * $ROUND_TRIPS)"
}

# Where the kernel refuses fexit, run bench/run in a guest, with scripts/vmtest --kernel 6.1 --run.
bench_sharing_per_context_switch() {
	local nr
	need_sharing_perf
	PATH=${PERF%/*}:$PATH
	[ "$(stat -f -c %T /sys/fs/bpf)" = bpf_fs ] || skip "  not measured: /sys/fs/bpf is not mounted"
	MAP=/sys/fs/bpf/bench_attr_map_$$
	export UNDO="rm -f $MAP"
	perf-bpf stat --bpf-counters --bpf-attr-map "$MAP" -a -e cs -o /dev/null true 2>said
	[ ! -s said ] || skip "  not measured: $(cat said)"

	switch_under nobody 0
	for nr in 1 8; do
		switch_under "$nr of ours" "$nr" perf-bpf
		switch_under "$nr of perf" "$nr" "$PERF"
	done
	for nr in 1 8; do
		cost "$nr of ours"
		cost "$nr of perf"
		figure "a switch under $nr, ours / perf" "${CPU[$nr of ours]} / ${CPU[$nr of perf]}"
	done
}
