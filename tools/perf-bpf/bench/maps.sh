# SPDX-License-Identifier: GPL-2.0-only
# What a look at very large and very many maps costs, beside bpftool.
# shellcheck source=../tests/zoo.sh
. "$TESTS/zoo.sh"

bench_ten_million_entries() {
	local counter before round
	local -A runs=([alone]=0 [watched]=0)

	need bpftool
	start_loader make-maps large:hash:16000000:10000000:run=looks_up
	measure 'maps -d 0.1' perf-bpf maps -d 0.1
	RUNS=1 measure 'bpftool map dump' bpftool map dump id "${ID[large]}"
	target 'times as fast' "${WALL[bpftool map dump]} / ${WALL[maps -d 0.1]}" '>= 20'
	target 'error of the count, percent' "$(perf-bpf maps --format json |
		jq --argjson id "${ID[large]}" '.maps[] | select(.id == $id).used / 1e5 - 100 | fabs')" '< 1'

	counter=$(newest_run_counter)
	for ((round = 0; round < 5; round++)); do
		before=$(runs_of "$counter")
		sleep 2
		runs[alone]=$((runs[alone] + ($(runs_of "$counter") - before) % 2 ** 32))
		perf-bpf maps -d 3 >/dev/null &
		sleep 0.5
		before=$(runs_of "$counter")
		sleep 2
		runs[watched]=$((runs[watched] + ($(runs_of "$counter") - before) % 2 ** 32))
		wait $!
	done
	target "its program's speed meanwhile" "${runs[watched]} / ${runs[alone]}" '> 0.9'
}

bench_ten_thousand_maps() {
	local count

	need bpftool
	for count in 1000 10000; do
		start_loader make-maps "many:hash:64:16:copies=$count" "lru:lru_hash:1024:16:copies=$((count / 10))"
		measure "maps, $count" perf-bpf maps
		measure "record, $count" perf-bpf record -q -a -F 99 -- sleep 5
		measure "bpftool map show, $count" bpftool map show
		stop "$PID"
	done
	target 'seconds for 10,000' "${WALL[maps, 10000]}" '< 2'
	target 'CPU for ten times as many' "${CPU[maps, 10000]} / ${CPU[maps, 1000]}" '<= 10'
}
