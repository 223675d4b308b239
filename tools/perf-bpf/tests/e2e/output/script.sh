# SPDX-License-Identifier: GPL-2.0-only
# script: byte for byte against each perf.
. "$TESTS/compare.sh"

# like_perf OPTION...: for each line of further options on stdin.
like_perf() {
	local -a options
	local perf

	need_perf
	while read -ra options; do
		for perf in "${PERFS[@]}"; do
			same_script "$perf" "$@" "${options[@]}" </dev/null
		done
	done
}

like_perf_on_hot() {
	gzip -dc "$FIXTURES/hot-amd64.kallsyms.gz" >kallsyms
	mkdir empty
	like_perf -i "$FIXTURES/hot-amd64.data" --kallsyms kallsyms --symfs empty
}

test_fields_are_perfs() {
	like_perf_on_hot <<-END

		-F +pid
		-F -period,-symoff
		-F comm,ip,sym,dso
		-F sw:time,event
		-G
		-G -F +misc
		--ns
		--max-stack 2
	END
}

test_filters_are_perfs() {
	like_perf_on_hot <<-END
		--comms sleep
		--pid 0
		--tid 108 -G
		-S jhash
		--dsos libc.so.6
		-C 0
		--time 5.5,6
		--time 10%/3
	END
}

test_other_records_are_shown_as_by_perf() {
	like_perf_on_hot <<-END
		--show-bpf-events
		--show-mmap-events
		--show-task-events
		--show-task-events -G -F +pid
	END
}

test_tracepoints_are_printed_from_the_files_formats() {
	like_perf -i "$FIXTURES/sched-amd64.data" <<-END

		-F trace:comm,trace
	END
	assert_grep 'prev_comm=' our.script
}

test_the_text_follows_the_perf_that_recorded() {
	local version

	for version in 6.4.16 6.5 7.0.1 simpleperf; do
		printf 'feature 5 %s\ncomm 2a sh\nsample 2a 1000\n' $version | forge $version.data
		perf-bpf script -i $version.data -F comm,tid | cut -c 15-
	done >lines
	printf '%s\n' 'sh    42 ' 'sh      42 ' 'sh      42 ' 'sh    42 ' | diff - lines
}

test_the_corpus_is_printed_as_by_perf() {
	local file perf nr=0

	need_corpus
	need_perf_from 6.12
	mkdir empty
	for file in "$CORPUS"/*.data; do
		set -- -i "$file" --kallsyms /dev/null --symfs empty --no-itrace
		perf-bpf script "$@" >/dev/null 2>&1 || fail "cannot print $file"
		for perf in "${PERFS[@]}"; do
			"$perf" script -f "$@" >perf.out 2>/dev/null && [ -s perf.out ] || continue
			# An older perf has other words for memory levels, such as "L1 or L1 hit".
			[ "$perf" = "$PERF" ] || ! grep -q '|LVL ' perf.out || continue
			same_script "$perf" "$@"
			[ "$perf" != "$PERF" ] || nr=$((nr + 1))
		done
	done
	assert_between "$nr" 33 38 "files that perf reads"
}

test_a_live_machine_is_printed_as_by_perf() {
	local perf

	need_root
	need_perf
	for perf in "${PERFS[@]}"; do
		"$perf" record -q -g -F 5000 -e cpu-clock -d -e page-faults/period=50/ -o live.data -- \
			sh -c 'for i in 1 2 3 4 5; do seq 100000 | sort | cksum; done' >/dev/null
		same_script "$perf" -i live.data
		same_script "$perf" -i live.data -G -F +addr
	done
}

test_srcline_names_the_lines_of_programs() {
	local expected

	expected=$(awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{ n += $at["self"] } END { print n }' "$FIXTURES/hot-amd64.lines.tsv")
	perf-bpf script -i "$FIXTURES/hot-amd64.data" -G -F ip,sym,srcline >out 2>/dev/null
	assert_eq "$(grep -A 1 bpf_prog_ out | grep -c '^  .*\.c:[0-9]*$')" "$expected"
}

test_a_closed_pipe_ends_it_quietly() {
	(perf-bpf script -i "$FIXTURES/sched-amd64.data" 2>err || true) | head -n 1 >first
	assert_grep sched: first
	assert_empty err
}

test_mistakes_get_one_line() {
	set -- script -i "$FIXTURES/sched-amd64.data"
	refuses "does not support the field 'name'; use comm" perf-bpf "$@" -F name
	refuses "field 'ipc': only a hardware trace" perf-bpf "$@" -F +ipc
	refuses 'have no iregs; .* record with -I' perf-bpf "$@" -F +iregs
	refuses 'time of day; .* -k mono' perf-bpf "$@" -F +tod
	refuses 'give one' perf-bpf "$@" --reltime --deltatime
	refuses "no event 'nothing' for --switch-on" perf-bpf "$@" --switch-on nothing
	refuses 'give -i FILE' perf-bpf script -i - --per-event-dump
	refuses 'mixes two kinds' perf-bpf "$@" -F +pid,comm
	refuses 'have no addr; .* record with -d' perf-bpf "$@" -F +addr
	refuses 'bad value' perf-bpf "$@" --like new
	refuses 'does not support -s' perf-bpf "$@" -s script.py
	refuses 'No space left' sh -c 'perf-bpf "$@" >/dev/full' sh "$@"
}
