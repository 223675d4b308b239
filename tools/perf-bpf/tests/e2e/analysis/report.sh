# SPDX-License-Identifier: GPL-2.0-only
# report: against perf where it has the feature, and against the fixtures' known answers elsewhere.
. "$TESTS/compare.sh"

HOT=(-i "$FIXTURES/hot-amd64.data" --kallsyms kallsyms)

# perf cannot read it gzipped.
unpack_kallsyms() {
	gzip -dc "$FIXTURES/hot-amd64.kallsyms.gz" >kallsyms
}

# like_perf: for each line of options on stdin. No binary of this machine may lend its names.
like_perf() {
	local -a options

	need_perf_from 6.12
	unpack_kallsyms
	mkdir -p empty
	while read -ra options; do
		same_report "$PERF" "${HOT[@]}" --symfs empty "${options[@]}" </dev/null
	done
}

# rows FILTER OPTION...
rows() {
	local filter=$1
	shift
	perf-bpf report --format json "$@" 2>rows.err | jq -r ".events[].rows[] | $filter"
}

test_text_is_perfs_byte_for_byte() {
	local options

	need_perf_from 6.12
	unpack_kallsyms
	mkdir empty
	for options in --no-children '--no-children -n -g fractal,5 --percent-limit 1' '-s dso -g none' \
		'-s sym --no-children -g flat' '-g folded,count --no-children' '--percent-limit 10'; do
		# shellcheck disable=SC2086 # several words
		{
			"$PERF" report -f --stdio "${HOT[@]}" --symfs empty $options | sed '/^# (/d' >perf.out
			perf-bpf report "${HOT[@]}" --symfs empty $options | sed '/^# Chains cut/d; /^# Percentages are of/d' >our.out
		}
		diff <(grep -vx '#' perf.out) <(grep -vx '#' our.out) || fail "with $options"
	done
}

test_graphs_are_perfs() {
	like_perf <<-END
		--children
		--no-children
		-g fractal
		-g fractal,5,callee --no-children
		-g graph,2,callee
		-g graph,0,caller --no-children
		-g graph,0,2 --no-children
		-g graph,1,period -s sym
		-g graph,0,address --no-children --comms swapper
		-g flat
		-g flat,count --no-children
		-g folded,0,period
		-G --no-children
		--max-stack 3
		--max-stack 3 -g callee
		--percent-limit 3
	END
}

test_keys_and_fields_are_perfs() {
	like_perf <<-END
		-s sym --no-children
		-s dso -n
		-s sym,comm -g none
		-s pid,cpu -g none --show-total-period
		-s srcline -g none --no-children --dsos [kernel.kallsyms]
		-F sample,sym -g none
		-F overhead,comm -s dso -g none
		-F +period -s +cpu -g none
	END
}

test_filters_are_perfs() {
	like_perf <<-END
		--comms sleep
		--comms sleep,swapper --no-children
		--pid 108
		--tid 0 -g none
		--dsos [kernel.kallsyms] --no-children
		--symbols jhash,bpf_test_run --no-children
		-C 0
		--time 5.5,6
		--time 10%/2,50%/2
		--time 20%-30%
	END
}

test_the_corpus_is_reported_as_by_perf() {
	local file nr=0

	need_corpus
	need_perf_from 6.12
	mkdir empty
	for file in "$CORPUS"/*.data; do
		set -- -i "$file" --kallsyms /dev/null --symfs empty --no-branch-stack --no-itrace
		perf-bpf report "$@" >/dev/null 2>&1 || fail "cannot report $file"
		"$PERF" report -f --stdio "$@" 2>/dev/null >perf.out || continue
		grep -q '^# Samples' perf.out || continue
		same_report "$PERF" "$@"
		nr=$((nr + 1))
	done
	assert_between "$nr" 33 38 "files that perf reads"
}

test_groups_side_by_side_or_apart() {
	need_root
	need_perf_from 6.12
	perf-bpf record -q -e '{cpu-clock,task-clock}' -e page-faults -c 100000 -o group.data \
		-- "$BUILD/examples/workload" 0.2 >/dev/null
	set -- -i group.data -s comm -g none

	same_report "$PERF" "$@"
	assert_grep "event 'anon group \{ cpu-clock, task-clock \}'" our.rows
	same_report "$PERF" "$@" --no-group
	assert_grep "event 'task-clock'" our.rows

	perf-bpf record -q -e cpu-clock,task-clock -o two.data -- "$BUILD/examples/workload" 0.2 >/dev/null
	same_report "$PERF" -i two.data -s comm -n -g none --group
}

test_tracepoints_are_sorted_by_their_text() {
	need_perf_from 6.12
	same_report "$PERF" -i "$FIXTURES/sched-amd64.data" -s trace
	assert_grep 'prev_comm=bpfload .*next_comm=' our.rows
}

test_srcline_has_the_known_samples_of_each_line() {
	local arch

	for arch in amd64 arm64 s390x; do
		rows 'select(.prog and (.srcline | test("\\.c:"))) | "\(.srcline) \(.samples)"' \
			-i "$FIXTURES/hot-$arch.data" --no-children -s srcline,prog --kallsyms /dev/null |
			awk '{ sum[$1] += $2 } END { for (line in sum) print line, sum[line] }' | sort >ours
		awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
			{ sub(".*/", "", $at["file"]); sum[$at["file"] ":" $at["line"]] += $at["self"] }
			END { for (line in sum) if (sum[line]) print line, sum[line] }' \
			"$FIXTURES/hot-$arch.lines.tsv" | sort | diff - ours
	done
}

test_prog_helper_and_map_say_what_a_sample_worked_for() {
	local classify=classify_packets_with_a_long_name under interrupted

	unpack_kallsyms
	perf-bpf script "${HOT[@]}" >samples
	read -r under interrupted < <(awk -v RS= '/htab_map_update_elem.*bpf_prog_/ { all++ }
		/asm_sysvec.*htab_map_update_elem.*bpf_prog_/ { interrupted++ }
		END { print all, interrupted }' samples)
	assert_between "$interrupted" 1 "$under" "interrupts in the fixture"

	rows 'select(.helper == "htab_map_update_elem") | "\(.prog) \(.samples)"' "${HOT[@]}" \
		-s prog,helper >helper
	assert_eq "$(cat helper)" "$classify $((under - interrupted))"
	assert_eq "$(rows '.prog // empty' "${HOT[@]}" -s prog | sort | xargs)" "$classify tail_stage"
}

test_map_is_known_from_our_own_recordings() {
	need_root
	perf-bpf record -q -F 20000 -o perf.data -- "$BUILD/examples/workload" 1 >/dev/null
	assert_eq "$(rows 'select(.map) | "\(.prog) \(.helper) \(.map) \(.prog_line)"' -s prog,helper,map,prog_line --prog classify)" \
		"classify htab_map_update_elem flows workload.bpf.c:$(grep -n 'update_elem(&flows' "$TESTS/../examples/workload.bpf.c" | cut -d : -f 1)"
}

test_prog_filter_takes_an_id_a_name_or_a_tag() {
	local expected id selector

	unpack_kallsyms
	expected=$(perf-bpf script "${HOT[@]}" | awk -v RS= '/_tail_stage/ { n++ } END { print n }')
	id=$(rows 'select(.prog == "tail_stage").prog_id' "${HOT[@]}" -s prog)
	for selector in "$id" tail_stage 16cc1464e31e8a74 nothing,tail_stage; do
		assert_eq "$(rows .samples "${HOT[@]}" -s comm --prog "$selector")" "$expected" "$selector"
		assert_eq "$(perf-bpf script "${HOT[@]}" -G --prog "$selector" | wc -l)" "$expected"
	done
	assert_eq "$(rows .samples "${HOT[@]}" --prog nothing)" ''
	assert_grep 'no sample passes the filters' rows.err
}

test_a_mistyped_program_among_others_is_pointed_out() {
	local command

	for command in report annotate export; do
		perf-bpf "$command" -i "$FIXTURES/hot-amd64.data" --prog tail_stage,typo >out 2>err
		assert_grep tail_stage out
		assert_eq "$(grep -o -- '--prog .* matches no' err)" '--prog typo matches no'
	done
}

test_chains_cut_in_a_prologue_are_flagged() {
	local expected

	# A subprogram has only one caller, so a chain that goes elsewhere has lost it.
	unpack_kallsyms
	expected=$(perf-bpf script "${HOT[@]}" -F ip,sym |
		awk -v RS= '$2 ~ /_(heavy|light)$/ && $4 !~ /_classify/ { n++ } END { print n }')
	rows 'select(.chain and (.sym | test("_(heavy|light)$"))) | .samples' "${HOT[@]}" \
		--no-children -s sym,chain >flagged
	assert_between "$expected" 1 100
	assert_eq "$(awk '{ n += $1 } END { print n }' flagged)" "$expected"
	perf-bpf report "${HOT[@]}" -g none >out
	assert_grep '^# Chains cut in a BPF prologue: [1-9]' out
}

test_filters_on_code_keep_the_rows_that_match() {
	unpack_kallsyms
	assert_eq "$(rows '"\(.sym) \(.samples_children)"' "${HOT[@]}" -s sym -S __sys_bpf)" \
		"__sys_bpf $(perf-bpf script "${HOT[@]}" | awk -v RS= '/ __sys_bpf\+/ { n++ } END { print n }')"
}

test_json_and_csv_have_the_figures_of_the_text() {
	unpack_kallsyms
	set -- "${HOT[@]}" --no-children -g none -s dso
	perf-bpf report "$@" -q -F sample | awk 'NF { print $1, $2 }' | sort >table
	rows '"\(.samples) \(.dso // "[unknown]")"' "$@" | sort >json
	diff table json
	perf-bpf report "$@" --format csv >out.csv
	assert_eq "$(head -n 1 out.csv)" event,overhead,samples,period,dso
	awk -F , 'NR > 1 { print $3, $5 }' out.csv | sort | diff table -

	rows 'select(.sym == "jhash").graph[0].calls[1]' "${HOT[@]}" --no-children -g graph >caller
	assert_eq "$(cat caller)" htab_map_update_elem
}

test_several_recordings_merge_by_name() {
	unpack_kallsyms
	rows '"\(.comm) \(.sym) \(2 * .samples) \(.overhead)"' "${HOT[@]}" >once
	rows '"\(.comm) \(.sym) \(.samples) \(.overhead)"' "${HOT[@]}" -i "$FIXTURES/hot-amd64.data" | diff once -
}

test_output_is_the_same_for_any_number_of_threads() {
	local command jobs

	awk 'BEGIN {
		srand(1)
		print "callchains"
		for (pid = 1; pid < 50; pid++)
			printf "comm %x c%d\nmmap %x %x000 8000 0 /none/lib\n", pid, pid % 7, pid, 256 + pid
		for (i = 0; i < 60000; i++)
			printf "sample %x %x %x %x\n", 1 + rand() * 49, 2^20 + rand() * 400 * 512,
				2^20 + int(rand() * 9) * 2^14, rand() * 4
	}' | forge many.data
	for command in report 'report -g fractal,0 -s dso,tid' script; do
		for jobs in 1 2 7; do
			# shellcheck disable=SC2086 # several words
			perf-bpf $command -i many.data -j $jobs | cksum
		done | uniq >sums
		assert_eq "$(wc -l <sums)" 1 "outputs of $command"
	done
}

test_a_reused_address_is_named_by_time() {
	forge reuse.data <<-END
		ksymbol ffffffffc0000000 100 bpf_prog_1111111111111111_first
		sample 1 ffffffffc0000010
		ksymbol ffffffffc0000000 100 bpf_prog_2222222222222222_second
		sample 1 ffffffffc0000010
		sample 1 ffffffffc0000010
	END
	assert_eq "$(rows '"\(.samples) \(.sym[26:])"' -i reuse.data | xargs)" "2 second 1 first"
}

test_header_and_stats_are_perfs() {
	need_perf_from 6.12
	set -- -i "$FIXTURES/sched-amd64.data"
	diff <("$PERF" report -f "$@" --stats) <(perf-bpf report "$@" --stats)
	diff <("$PERF" report -f "$@" --header-only | grep -v '^# event :') \
		<(perf-bpf report "$@" --header-only | grep -v '^# event :')
	perf-bpf report "$@" --header >out
	assert_grep '^# os release : 6\.1' out
	assert_grep '^# Samples: ' out
}

test_the_full_header_is_perfs() {
	local file nr=0

	need_corpus
	need_perf_from 6.12
	for file in "$CORPUS"/*.data; do
		# Of these two, we read sections that perf gives up on.
		[[ $file != */armv7-k3.8.data && $file != */mem-weightstruct-5.17.data ]] || continue
		"$PERF" report -f --header-only -I -i "$file" >theirs 2>/dev/null || continue
		perf-bpf report --header-only -I -i "$file" >ours 2>/dev/null
		diff <(grep -v '^# event :' theirs | sort) <(grep -v '^# event :' ours | sort) || fail "in $file"
		nr=$((nr + 1))
	done
	assert_between $nr 25 1000 "files that perf read"
}

test_dump_has_perfs_line_for_each_record() {
	local kinds='PERF_RECORD_(SAMPLE|MMAP2?|COMM|FORK|EXIT|KSYMBOL|BPF_EVENT)\b|^\.\.\.\.\. +[0-9]+:|^\.  [0-9a-f]{4}:'

	need_perf_from 6.12
	set -- -D -i "$FIXTURES/hot-amd64.data"
	"$PERF" report -f "$@" 2>/dev/null | grep -E "$kinds" | sed 's/ *$//' | sort >perf.out
	perf-bpf report "$@" | grep -E "$kinds" | sed 's/ *$//' | sort >our.out
	assert_grep BPF_EVENT our.out
	diff perf.out our.out
}

test_throttling_an_idle_cpu_is_no_loss() {
	printf '%s\n' 'zeroes 5 40 1' 'sample 1 1000' | forge perf.data
	assert_grep ' THROTTLE events: +1 ' <(perf-bpf report --stats)
	assert_eq "$(perf-bpf report --format json 2>err | jq .throttled)" 0
	assert_empty err
}

test_losses_are_stated() {
	need_corpus
	perf-bpf report -i "$CORPUS/lostsamples-4.4.data" >out 2>err
	assert_grep '^# Total Lost Samples: 2$' out
	assert_grep 'warning: 2 records were lost' err
	perf-bpf report -i "$CORPUS/throttle-pipe-3.4.data" --format json >out 2>err
	assert_grep 'throttled sampling 1 time' err
	assert_eq "$(jq .throttled out)" 1
}

test_a_terminal_gets_the_pager() {
	need script
	PERF_PAGER='sed s/^/paged:/' script -qec "perf-bpf report --stdio -i '$FIXTURES/sched-amd64.data'" /dev/null >out
	assert_grep '^paged:# Samples' out
	PAGER=false perf-bpf report -i "$FIXTURES/sched-amd64.data" >out
	assert_grep '^# Samples' out
}

test_long_work_shows_progress_on_a_terminal_only() {
	need script
	printf 'pipe\nsweep 1 1000 40000 1\n' | forge long.data
	cat >slowly <<-'END'
		{ head -c 5000000 long.data; sleep 1.2; tail -c +5000001 long.data; } |
			perf-bpf report -i - -s comm >/dev/null
	END
	script -qec 'sh slowly' /dev/null >out
	assert_grep Reading out
	sh slowly 2>err
	assert_empty err
}

test_mistakes_get_one_line() {
	local flat=$FIXTURES/sched-amd64.data

	: >empty.data
	echo 'not a recording, but long enough to be taken for one at first sight' >text.data
	refuses 'perf.data.*record' perf-bpf report
	refuses 'empty' perf-bpf report -i empty.data
	refuses 'not a perf' perf-bpf report -i text.data
	refuses "'simd' is not a key; use .*srcline" perf-bpf report -i "$flat" -s simd
	refuses 'no callers to match' perf-bpf report -i "$flat" -s parent
	refuses "-g does not support 'branch'" perf-bpf report -i "$flat" -g branch
	refuses 'no call chains' perf-bpf report -i "$flat" -g graph
	refuses 'does not support --gtk' perf-bpf report -i "$flat" --gtk
	refuses 'START,STOP' perf-bpf report -i "$flat" --time 5,4
	refuses 'START,STOP' perf-bpf report -i "$flat" --time 50%/3
	refuses 'bad value' perf-bpf report -i "$flat" --format xml
	refuses 'only once' perf-bpf report -i "$flat" -i "$flat" --stats
	refuses 'No space left' sh -c "perf-bpf report -i '$flat' >/dev/full"
}
