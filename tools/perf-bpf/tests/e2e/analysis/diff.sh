# SPDX-License-Identifier: GPL-2.0-only
# diff, on the recordings from fixtures/make-recordings and on edited copies of others.

OLD=$FIXTURES/maps-old.data
NEW=$FIXTURES/maps-new.data
HOT=$FIXTURES/hot-amd64.data

# rows FILTER ARGUMENT...
rows() {
	perf-bpf diff --format json "${@:2}" | jq -c ".changes | $1"
}

test_a_slower_line_is_caught_and_on_top() {
	refuses 'regression at maps.bpf.c:43 in two_maps: the program costs 29\..% more' \
		perf-bpf diff "$OLD" "$NEW" --by line --fail-above 10
	assert_grep '^worse +\+117\..% +\+29\..% .* maps.bpf.c:43 \(was 40\) .*once' <(sed -n 2p refused.out)
	assert_eq "$(rows '[.[1:][].verdict] | unique' "$OLD" "$NEW" --by line)" '["noise"]'
	perf-bpf diff "$OLD" "$NEW" --by line --fail-above 35% >out
}

test_programs_and_functions_go_by_ns_per_run() {
	local by

	for by in program function; do
		refuses 'regression at two_maps' perf-bpf diff "$OLD" "$NEW" --by "$by" --fail-above 25
		assert_eq "$(rows 'map([.verdict, .match, .prog, .type, (.change_percent | round)])' "$OLD" "$NEW" --by "$by")" \
			'[["worse","matched","two_maps","sched_cls",30]]'
	done
	assert_eq "$(rows '.[0].new_ns_per_run | floor' "$OLD" "$NEW")" \
		"$(perf-bpf progs -i "$NEW" --prog two_maps --format json | jq '.programs[0] | .run_ns / .runs | floor')"
}

test_a_program_fails_even_if_no_line_does_alone() {
	refuses 'regression at two_maps: the program costs 30\.1% more' perf-bpf diff "$OLD" "$NEW" --by line --fail-above 29.9
}

test_the_same_program_and_a_faster_one_pass() {
	local by

	for by in program function line; do
		perf-bpf diff "$OLD" "$FIXTURES/maps-again.data" --by "$by" --fail-above 0 >out 2>err
		assert_empty err
		assert_grep '^noise ' out
		assert_no_grep '^(worse|better)' out
		perf-bpf diff "$NEW" "$OLD" --by "$by" --fail-above 0 >out
		assert_grep '^better ' <(sed -n 2p out)
	done
}

test_without_run_statistics_there_is_no_verdict() {
	local new=$FIXTURES/maps-new-without-stats.data by

	for by in program function line; do
		refuses 'no verdict: .*two_maps.*--run-stats' perf-bpf diff "$OLD" "$new" --by "$by" --fail-above 1000
		assert_eq "$(rows 'map([.verdict, .change_percent, .slowdown_percent]) | unique' "$OLD" "$new" --by "$by")" \
			'[[null,null,null]]'
	done
}

test_shares_are_compared_on_request() {
	local new=$FIXTURES/maps-new-without-stats.data

	refuses 'regression at maps.bpf.c:43' perf-bpf diff --shares "$OLD" "$new" --by line --fail-above 10
	assert_grep 'CHANGE is in share' refused.out
	assert_eq "$(rows '.[0] | [.old_line, .new_line, .new_ns_per_run]' --shares "$OLD" "$new" --by line)" '[40,43,null]'
	perf-bpf diff --shares "$OLD" "$new" --fail-above 10 >out
}

test_lines_match_by_text_when_moved_or_edited() {
	assert_eq "$(rows 'map(select(.text == "__u32 key = i;") | [.match, .old_line, .new_line])' "$OLD" "$NEW" --by line)" \
		'[["matched",44,47]]'
	assert_eq "$(rows 'map(select(.match != "matched") | [.match, .old_line, .new_line])' "$OLD" "$NEW" --by line)" \
		'[["edited",37,40]]'
}

test_programs_match_across_machines() {
	local other=$FIXTURES/hot-s390x.data

	assert_eq "$(rows 'map([.prog, .match]) | sort' "$HOT" "$other")" \
		'[["classify_packets_with_a_long_name","matched"],["tail_stage","matched"]]'
	assert_eq "$(rows 'map(select(.function == "heavy") | [.new_line, .old_samples, .new_samples]) | sort' \
		"$HOT" "$other" --by line)" '[[22,2,23],[25,477,314],[26,213,214],[27,4,1]]'
	assert_eq "$(rows 'map(.prog)' "$HOT" "$other" --prog tail_stage)" '["tail_stage"]'
}

test_what_has_no_partner_is_added_or_removed() {
	sed 's/tail_stage/last_stage/g' "$HOT" >renamed.data
	assert_eq "$(rows 'map([.prog, .match, .verdict])[:2]' "$HOT" renamed.data)" \
		'[["last_stage","added","worse"],["tail_stage","removed","better"]]'
	refuses 'no verdict: tail_stage is gone .* renamed' perf-bpf diff --shares "$HOT" renamed.data --fail-above 1

	# Two lines in a row are not known to be the same two.
	sed 's/i < 300/i < 301/; s/HEAVY_LINE/HEAVY_LIME/' "$HOT" >edited.data
	assert_eq "$(rows 'map(select(.match != "matched").match) | sort' "$HOT" edited.data --by line)" \
		'["added","added","removed","removed"]'
}

test_our_own_programs_are_left_out_with_their_subprograms() {
	sed 's/classify_packet/perf_bpf_packet/g' "$HOT" >ours.data
	assert_eq "$(rows 'map(.prog)' ours.data ours.data)" '["tail_stage"]'
}

test_ambiguous_matches_are_reported() {
	# Both programs get one name.
	sed 's/classify_packets_with_a_long_name/tail_stage\x00ckets_with_a_long_name/g' "$HOT" >twins.data
	assert_eq "$(rows 'map([.prog, .match, .old_samples])' twins.data twins.data)" '[["tail_stage","ambiguous",2490]]'
	perf-bpf diff twins.data twins.data >out
	assert_grep '^ambiguous: .*--prog' out
	assert_eq "$(rows 'map([.match, .old_samples])' twins.data twins.data --prog 6)" '[["matched",306]]'

	# Line 27 gets the text of line 25.
	sed 's/for (int i = 0; i < 300; i++)/return x;                    /' "$HOT" >repeated.data
	assert_eq "$(rows 'map(select(.match == "ambiguous") | [.function, .text, .old_samples, .new_samples])' \
		"$HOT" repeated.data --by line)" '[["heavy","return x;",4,481]]'
}

test_the_flame_graph_is_red_and_blue() {
	need xmllint
	perf-bpf diff "$OLD" "$NEW" --lines --bpf-only -o out.svg >out
	assert_grep '^#f0(..)\1$' <(xmllint --xpath 'string(//*[@class="line"][contains(*[1], "once")]/*[2]/@fill)' out.svg)
	assert_grep '^#(..)\1f0$' <(xmllint --xpath 'string(//*[@class="line"][contains(*[1], "thrice")]/*[2]/@fill)' out.svg)
	assert_grep 'once \*/ \(411 samples, 40\.98%, was 24\.41%\)' out.svg
}

test_it_compares_the_last_two_recordings_by_default() {
	cp "$OLD" perf.data.old
	cp "$NEW" perf.data
	perf-bpf diff --format csv >out
	assert_grep '^worse,30\.' out
}

test_bad_requests_are_refused() {
	refuses 'cannot open perf.data.old' perf-bpf diff
	refuses 'only OLD and NEW' perf-bpf diff --by line a b c
	refuses 'bad value' perf-bpf diff --by file
	refuses 'bad value' perf-bpf diff --fail-above -1
	refuses 'give -o, or .* --by line' perf-bpf diff "$OLD" "$NEW" --lines
	refuses 'ends in .svg or .html' perf-bpf diff "$OLD" "$NEW" -o out.txt
	refuses 'that --prog names' perf-bpf diff "$OLD" "$NEW" --prog nothing
	refuses 'no program ran in both' perf-bpf diff "$OLD" "$HOT" --fail-above 10

	forge empty.data <<<'comm 1 idle'
	refuses 'empty.data has no samples' perf-bpf diff "$OLD" empty.data
}
