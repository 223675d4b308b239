# SPDX-License-Identifier: GPL-2.0-only
# The recorder, beside perf's. It needs root.
# shellcheck source=../tests/recording.sh
. "$TESTS/recording.sh"

hold_programs() {
	start "held-$1" load-progs -k "$1"
	await grep -q loaded "held-$1.out"
}

bench_start() {
	need_root
	need_perf
	measure_perfs record -q -a -o start.data -- true
	RUNS=7 measure perf-bpf perf-bpf record -q -a -o start.data -- true
	target "share of perf's wall time" "${WALL[perf-bpf]} / ${WALL[perf]}" '<= 0.1'
}

bench_many_programs() {
	need_root
	need_perf
	hold_programs 2000
	measure_perfs record -q -a -o many.data -- true
	measure 'perf-bpf, 2,000' perf-bpf record -q -a -o many.data -- true
	target "share of perf's wall time" "${WALL[perf-bpf, 2,000]} / ${WALL[perf]}" '<= 0.5'

	hold_programs 8000
	measure 'perf-bpf, 10,000' perf-bpf record -q -a -o many.data -- true
	assert_between "$(saved 'made_[0-9]+' many.data | wc -l)" 10000 1e9
	target "time for 5 times as many" "${WALL[perf-bpf, 10,000]} / ${WALL[perf-bpf, 2,000]}" '<= 5'
}

# What it costs other processes that we follow their mappings, to find loaders' objects.
bench_mappings() {
	local option round

	need_root
	for ((round = 0; round < 9; round++)); do
		for option in inline no-inline; do
			perf-bpf record -q -a -F 49 --$option -o mappings.data -- mapper "$BENCH/run" >>$option.ns
		done
	done
	for option in inline no-inline; do
		figure "ns to map a file, --$option" "$(sort -g $option.ns | sed -n 1p)"
	done
}

lost_in() {
	"${PERFS[-1]}" script -i "$1" -G -F tid --show-lost-events 2>/dev/null |
		awk '/PERF_RECORD_LOST/ { lost += $NF } END { print lost + 0 }'
}

# The load is not the recorder's child, so that the CPU time is the recorder's alone.
bench_high_rate() {
	local cpu perf lost=

	need_root
	need_perf
	for ((cpu = 0; cpu < $(nproc); cpu++)); do
		start "load-$cpu" "$WORKLOAD" 300
	done
	for perf in "${PERFS[@]}"; do
		PERFS=("$perf")
		RUNS=1 measure_perfs record -q -a -g -F 20000 -o rate.data -- sleep 10
		lost=$(least "$(lost_in rate.data)" "$lost")
	done
	RUNS=1 measure perf-bpf perf-bpf record -q -a -g -F 20000 -o rate.data -- sleep 10
	figure "samples" "$(samples rate.data)"
	target "share of perf's CPU time" "${CPU[perf-bpf]} / ${CPU[perf]}" '<= 1'
	target "samples lost" "$(lost_in rate.data)" "<= $lost"
	rm rate.data*
}

# saved_of_1000 COMMAND...: the fewest, in five runs.
saved_of_1000() {
	for _ in 1 2 3 4 5; do
		"$@" -q -o short.data -- load-progs 1000
		saved 'made_[0-9]+' short.data | wc -l
	done | sort -n | sed -n 1p
}

bench_short_lived() {
	need_root
	need_perf
	figure "saved of 1,000 by perf" "$(saved_of_1000 "${PERFS[-1]}" record -a)"
	figure "by thread" "$(saved_of_1000 perf-bpf record -a --bpf-capture=thread)"
	target "by auto" "$(saved_of_1000 perf-bpf record -a)" '>= 990'
	target "by kernel" "$(saved_of_1000 perf-bpf record -a --bpf-capture=kernel)" '>= 1000'
}

bench_memory() {
	local count

	need_root
	for count in 10000 100000; do
		RUNS=1 measure "$count loads" perf-bpf record -q --bpf-capture=kernel -F 100 \
			-o loads.data -- load-progs $count
	done
	target "memory for 10 times the loads" "${RSS[100000 loads]} / ${RSS[10000 loads]}" '<= 1.1'
	rm loads.data*
}

# The command spins for a known time, and then kills the recorder.
bench_sigkill() {
	local msec kept worst=0

	need_root
	for msec in 510 530 550 570 590; do
		# shellcheck disable=SC2016 # the inner shell expands them
		(perf-bpf record -q -F 1000 -o killed.data -- bash -c 'end=$((${EPOCHREALTIME/./} + $0 * 1000))
			while ((${EPOCHREALTIME/./} < end)); do :; done; kill -9 $PPID' $msec || true) 2>/dev/null
		kept=$(perf-bpf script -G -F time -i killed.data 2>/dev/null |
			awk 'NR == 1 { first = $1 } END { printf "%d", ($1 - first) * 1000 }')
		worst=$((msec - kept > worst ? msec - kept : worst))
	done
	target "most milliseconds lost" $worst '<= 250'
}
