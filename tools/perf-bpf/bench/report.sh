# SPDX-License-Identifier: GPL-2.0-only
# report and script against the faster perf, on a million samples of a mixed load.
# shellcheck source=../tests/compare.sh
. "$TESTS/compare.sh"

RATE=20000

nr_samples() {
	perf-bpf report --stats --format json -i "$1" 2>/dev/null |
		jq '.stats[] | select(.type == "SAMPLE" and .event == null).records'
}

# record_load FILE SAMPLES RATE OPTION...: by the oldest perf, so that all can read it.
record_load() {
	local file=$1 samples=$2 rate=$3 taken
	local seconds=$((samples * 11 / 10 / rate / ($(nproc) > 1 ? 2 : 1) + 1))
	shift 3

	need_root
	need_perf_from 6.12

	# A busy host swallows timer ticks; then it takes a second and longer try.
	for _ in 1 2; do
		[ -e "$file" ] ||
			"${PERFS[0]}" record -q -F "$rate" -o "$file" "$@" -- bash "$BENCH/mixed-load" "$seconds"
		taken=$(nr_samples "$file")
		[ "$taken" -lt "$samples" ] || break
		seconds=$((seconds * samples * 11 / 10 / taken + 1))
		rm "$file"
	done
	assert_between "$taken" "$samples" 1e9 "samples in $file"
	figure "thousands of samples" "$taken / 1e3"
}

# The same load twice: in rounds of perf's default size, and in rounds as large as a server's.
record_both() {
	record_load mixed.data 1000000 $RATE -a -g
	record_load large-rounds.data 800000 $RATE -a -g -m 16384
}

# race FILE SPEED MEMORY ARGUMENT...: the targets are of perf's figures over ours.
race() {
	local file=$1 speed=$2 memory=$3
	shift 3
	echo "  $file"
	race_perfs "${PERF_RUNS:-5}" "$@" -i "$file" --no-inline
	target "times as fast as perf" "${WALL[perf]} / ${WALL[perf-bpf]}" ">= $speed"
	target "perf's memory over ours" "${RSS[perf]} / ${RSS[perf-bpf]}" ">= $memory"
}

against_a_walk() {
	RUNS=5 measure "a bare walk" walk "$1"
	figure "times as long as the walk" "${WALL[perf-bpf]} / ${WALL[a bare walk]}"
}

# Outputs are compared with --no-demangle, since a perf built without libiberty prints C++ parameters.
agreed() {
	printf '  %-34s %8d    the same as perf'"'"'s\n' "$1" "$(wc -l <"$2")"
}

bench_graph() {
	local file

	record_both
	for file in mixed.data large-rounds.data; do
		PERF_RUNS=1 race $file 35 5 report --stdio
		against_a_walk $file
	done
}

bench_flat() {
	local file

	record_both
	for file in mixed.data large-rounds.data; do
		race $file 12 3 report --stdio --no-children -g none
	done
}

bench_script() {
	local file

	record_both
	for file in mixed.data large-rounds.data; do
		PERF_RUNS=1 race $file 25 3 script
	done
}

# We name a deleted program's code from its process, if that still runs, and perf cannot. So hide them all.
hide_processes() {
	# shellcheck disable=SC2317 # the comparisons call it
	perf-bpf() { unshare --pid --fork --mount-proc "$BUILD/perf-bpf" "$@"; }
}

bench_agreement() {
	local file

	record_both
	hide_processes
	for file in mixed.data large-rounds.data; do
		same_report "$PERF" --no-demangle -i $file --no-inline
		agreed "lines of rows and graphs" our.rows
		same_report "$PERF" --no-demangle -i $file --no-children -g none -n
		agreed "rows without children" our.rows
		same_script "$PERF" --no-demangle -i $file --no-inline
		agreed "lines of script" our.script
		rm our.script perf.script
	done
}

# profile_ourselves ARGUMENT...: on one thread, into self.folded.
profile_ourselves() {
	perf-bpf record -q -F 2000 --call-graph dwarf,49152 -m 128M -o self.data -- \
		perf-bpf "$@" -j 1 >/dev/null 2>&1
	perf-bpf export -i self.data >self.folded 2>/dev/null
}

# share_under FUNCTIONS: the percentage of the samples in self.folded that are under one of them.
share_under() {
	awk -v functions=";($1)[;. ]" '{ all += $NF } $0 ~ functions { part += $NF }
		END { print 100 * part / all }' self.folded
}

most() {
	printf '%s\n' "$@" | sort -g | tail -n 1
}

# Profiles one thread doing all the work, and works out what more could do. Reading and committing
# are each serial, but overlap with one another and with visiting. So do a report's later commits.
show_serial_share() {
	local reading visiting committing drafting merging parallel serial cores

	profile_ourselves "$@" -i mixed.data --no-inline
	reading=$(share_under reader__fill)
	visiting=$(share_under 'digest_slice|format_slice')
	committing=$(share_under 'update_timeline|count_slice|write_slice')
	drafting=$(share_under 'draft_frames|translate_stacks|draft_calls')
	merging=$(share_under 'add_frames|count_paths|add_calls')
	parallel=$(share_under "$(printf '%s|' name_some_frames mark_used_frames visit_groups sort_long_run \
		grow_tree measure_keys format_rows find_unnamed)count_unnamed")
	serial=$(calc "100 - $reading - $visiting - $committing - $drafting - $merging - $parallel")

	echo "  $*"
	figure "percent serial" "$serial"
	figure "percent reading" "$reading"
	figure "percent committing" "$committing"
	figure "percent merging" "$merging"
	for cores in 2 16 64; do
		figure "most speed-up on $cores cores" "100 / ($serial + $parallel / $cores + \
			$(most "$reading" "$committing" "$(calc "($reading + $visiting + $committing) / $cores")") + \
			$(most "$merging" "$(calc "($drafting + $merging) / $cores")"))"
	done
}

bench_serial_share() {
	record_load mixed.data 1000000 $RATE -a -g
	show_serial_share report --stdio
	show_serial_share report --stdio --no-children -g none
	show_serial_share script
}

show_stages() {
	local stage functions

	profile_ourselves "$@" -i large-rounds.data --no-inline
	echo "  $*"
	while read -r stage functions; do
		figure "percent $stage" "$(share_under "$functions")"
	done <<-END
		reading reader__fill|update_timeline
		hashing digest_slice
		counting count_slice
		naming load_ahead|name_some_frames
		summing hists__init|report__build_graphs|flames__add|flames__finish
		formatting format_slice|report__print_text|print_children
	END
}

bench_profile() {
	record_both
	show_stages report --stdio
	show_stages report --stdio --no-children -g none
	show_stages script
	show_stages export
}

bench_dwarf() {
	record_load dwarf.data 50000 2500 -a --call-graph dwarf -m 32M
	PERF_RUNS=1 race dwarf.data 5 1 report --stdio
	hide_processes
	same_report "$PERF" --no-demangle -i dwarf.data --no-children -g none -n
	agreed "rows without children" our.rows
}

bench_ten_times_the_samples() {
	local form

	record_load mixed.data 1000000 $RATE -a -g
	for form in plain zstd; do
		repeat mixed.data once.data 1 $form
		repeat mixed.data tenfold.data 10 $form
		assert_eq "$(nr_samples tenfold.data)" $((10 * $(nr_samples once.data)))
		measure "$form, once" perf-bpf report -i once.data
		measure "$form, ten times" perf-bpf report -i tenfold.data
		target "times the time" "${WALL[$form, ten times]} / ${WALL[$form, once]}" '<= 11'
		target "times the memory" "${RSS[$form, ten times]} / ${RSS[$form, once]}" '<= 1.3'
		rm once.data tenfold.data
	done
}

# Each program takes one of a few addresses, and is sampled there.
forge_programs() {
	awk -v nr="$1" 'BEGIN {
		print "callchains"
		for (i = 0; i < nr; i++) {
			at = i % 8 * 4096
			printf "ksymbol ffffffffc000%04x 800 bpf_prog_%016x_p%d\n", at, i, i
			for (j = 0; j < 50; j++)
				printf "sample 1 ffffffffc000%04x ffffffff81000000\n", at + 16 * j
		}
	}' | forge "$2"
}

# Linear time takes ten times as long, and quadratic time a hundred.
bench_programs_over_reused_addresses() {
	local nr

	need_root
	for nr in 1000 10000; do
		perf-bpf record -q -a --bpf-capture=kernel -o loads.data -- load-progs $nr >/dev/null
		RUNS=5 measure "$nr real loads" perf-bpf report -i loads.data
		forge_programs $nr sampled.data
		RUNS=5 measure "$nr, each sampled" perf-bpf report -i sampled.data
		assert_eq "$(perf-bpf report -i sampled.data -s sym -g none | grep -c bpf_prog_)" $nr rows
	done
	target "times the time, real loads" "${WALL[10000 real loads]} / ${WALL[1000 real loads]}" '<= 15'
	target "times the time, each sampled" "${WALL[10000, each sampled]} / ${WALL[1000, each sampled]}" '<= 15'
}
