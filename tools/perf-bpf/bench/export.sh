# SPDX-License-Identifier: GPL-2.0-only
# export, annotate and diff, on the million samples of report.sh.
. "$BENCH/report.sh"
# shellcheck source=../tests/exporting.sh
. "$TESTS/exporting.sh"

# The collapser is in awk, and quicker than the usual one in Perl.
race_folded() {
	echo "  $1"
	# shellcheck disable=SC2016 # the inner shell expands them
	PERF_COMMAND='"$0" script "${@:2}" | awk -f "$TESTS/collapse.awk" | sort >perf.folded' \
		race_perfs 1 export -i "$1" --no-inline
	target "times as fast as perf" "${WALL[perf]} / ${WALL[perf-bpf]}" '>= 40'
}

bench_folded() {
	record_both
	race_folded mixed.data
	race_folded large-rounds.data

	# perfs differ among themselves in a few names. report/script holds our script against them.
	perf-bpf export -i mixed.data | sort >our.folded
	perf-bpf script -i mixed.data | awk -f "$TESTS/collapse.awk" | sort | cmp - our.folded
	figure "thousands of stacks, all agreed" "$(wc -l <our.folded) / 1e3"
}

bench_html() {
	record_load mixed.data 1000000 $RATE -a -g
	RUNS=5 measure report perf-bpf report -i mixed.data --stdio
	RUNS=5 measure html perf-bpf export -i mixed.data -o mixed.html
	target "times as long as report" "${WALL[html]} / ${WALL[report]}" '<= 2'
	figure "MiB of HTML" "$(stat -c %s mixed.html) / 2^20"
}

# The times are until the frame that shows the result, and each is the median of five.
bench_page() {
	local kind wall cpu what
	local -A limit=([open]=1000 [click]=100)

	need_chromium
	record_load mixed.data 1000000 $RATE -a -g
	perf-bpf export -i mixed.data -o mixed.html 2>/dev/null
	node "$BENCH/page.js" "$BROWSER" mixed.html >page.times
	while read -r kind wall cpu what; do
		target "ms to $what" "$wall" "<= ${limit[$kind]}"
		figure "  ms of the page's CPU" "$cpu"
	done <page.times
}

bench_others() {
	record_load mixed.data 1000000 $RATE -a -g
	measure svg perf-bpf export -i mixed.data --to svg
	measure pprof perf-bpf export -i mixed.data --to pprof
	measure annotate perf-bpf annotate -i mixed.data --all
	measure "diff, of two such" perf-bpf diff mixed.data mixed.data --by line
}
