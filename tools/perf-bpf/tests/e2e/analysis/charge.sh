# SPDX-License-Identifier: GPL-2.0-only
# Which programs a sample counts for: every command must give the same answer, and the right one.

HOT=$FIXTURES/hot-amd64.data
MAIN=classify_packets_with_a_long_name
SYMBOLS=(--kallsyms "$FIXTURES/hot-amd64.kallsyms.gz" --symfs .)

# Addresses in that recording.
HELPER=ffffffffb1c35990
ALLOC=ffffffffb1c34100 # which the helper calls
TIMER=ffffffffb2600f00
TICK=ffffffffb1ae30c0
HOOK=ffffffffb225bee1
LOOP=ffffffffc0321695 # line 56, the start of the loop that calls the helper
AFTER_HELPER=ffffffffc03216bb # the return address of that call, which is on line 58
PAST_HELPER=ffffffffc03216c2 # line 55

# json COMMAND [OPTION...]: of perf.data.
json() {
	perf-bpf "$@" "${SYMBOLS[@]}" --format json
}

add_up() {
	awk '{ sum[$1] += $2 } END { for (name in sum) if (sum[name]) print name, sum[name] }' | sort
}

# These print "PROGRAM SAMPLES".
totals_of_progs() {
	json progs -i perf.data | jq -r '.programs[] | select(.id) | "\(.name) \(.total)"' | add_up
}

totals_of_diff() {
	json diff perf.data perf.data --by "$1" 2>diff.err | jq -r '.changes[] | "\(.prog) \(.new_samples)"' | add_up
}

totals_of_annotate() {
	json annotate | jq -r '.functions[] | select(.name | IN("heavy", "light") | not) | "\(.name) \(.total)"' | add_up
}

totals_of_folded() {
	perf-bpf export "${SYMBOLS[@]}" --bpf-only |
		awk -v main="$MAIN" '/_(classify|heavy|light)/ { print main, $NF } /_tail_stage/ { print "tail_stage", $NF }' | add_up
}

# check_generated_stacks [--precise]
check_generated_stacks() {
	local seed by

	for seed in 1 20 300; do
		awk -v seed="$seed" -v count=2000 -v precise=$# -f "$TESTS/stacks.awk" | restack "$@" "$HOT" perf.data
		cut -d ' ' -f 1,2 truth | sort >totals
		assert_eq "$(wc -l <totals)" 2 "programs in the stacks"

		totals_of_progs | diff totals - || fail "progs, seed $seed"
		totals_of_annotate | diff totals - || fail "annotate, seed $seed"
		totals_of_folded | diff totals - || fail "export, seed $seed"
		for by in program function line; do
			totals_of_diff "$by" | diff totals - || fail "diff --by $by, seed $seed"
		done

		# A sort key gives a sample to one row, which is that of the innermost program.
		json report --no-children -g none -s prog | jq -r '.. | select(.prog?) | "\(.prog) \(.samples)"' |
			add_up | diff <(cut -d ' ' -f 1,3 truth | sort) - || fail "report, seed $seed"
	done
}

test_all_commands_agree_on_generated_stacks() {
	check_generated_stacks
}

test_all_commands_agree_on_generated_stacks_of_a_precise_event() {
	check_generated_stacks --precise
}

# Prints "LINE CALLEE SAMPLES" for the main function.
calls() {
	json annotate "$MAIN" | jq -r '.functions[0].lines[] | .line as $line | .calls[] | "\($line) \(.name) \(.total)"'
}

test_a_helper_is_not_charged_for_an_interrupt_that_landed_in_it() {
	restack "$HOT" perf.data <<-END
		$HELPER $HELPER $AFTER_HELPER $HOOK
		$TICK $TICK $TIMER $HELPER $AFTER_HELPER $HOOK
		$TICK $TICK $TIMER $HELPER $AFTER_HELPER $HOOK
	END
	assert_eq "$(calls)" '58 htab_map_update_elem 1'
	assert_eq "$(totals_of_diff line)" "$MAIN 1"
	assert_eq "$(json annotate "$MAIN" | jq -c '.functions[0] | [.total, .interrupted]')" '[1,2]'
}

# Prints the real samples as lines for restack.
real_stacks() {
	perf-bpf script -i "$HOT" "${SYMBOLS[@]}" -F ip | awk -v RS= '{ $1 = $1 " " $1; print }'
}

test_a_precise_event_keeps_a_helper_that_has_returned_with_its_call() {
	local skid

	cp "$HOT" perf.data
	totals_of_progs >totals
	calls >real
	assert_grep '^58 htab_map_update_elem 1177$' real

	# The chain starts where the interrupt came. The sampled address may be put before that.
	for skid in "\\1 $PAST_HELPER" "\\1 $LOOP" "\\1 \\1 $PAST_HELPER"; do
		real_stacks | sed -E "s/^(\\w+) \\1 $AFTER_HELPER/$skid/" >stacks
		assert_between "$(grep -Ec "$PAST_HELPER|$LOOP" stacks)" 1109 1200 "samples that were moved"
		restack --precise "$HOT" perf.data <stacks

		totals_of_progs | diff totals -
		totals_of_folded | diff totals -
		calls | diff real -
		assert_eq "$(json progs -i perf.data | jq -r '.programs[0].hottest_line')" hot.bpf.c:58
	done
}

test_a_precise_event_keeps_what_a_helper_called_with_the_helper() {
	restack --precise "$HOT" perf.data <<-END
		$ALLOC $PAST_HELPER $HOOK
		$ALLOC $LOOP $HOOK
	END
	assert_eq "$(calls)" '58 htab_map_update_elem 2'
	assert_grep "_$MAIN;alloc_htab_elem 2\$" <(perf-bpf export "${SYMBOLS[@]}" --bpf-only)
}

test_without_a_precise_event_no_call_means_an_interrupt() {
	restack "$HOT" perf.data <<-END
		$LOOP $LOOP $HOOK
		$TICK $TICK $PAST_HELPER $HOOK
	END
	assert_eq "$(totals_of_progs)" "$MAIN 1"
	assert_eq "$(totals_of_annotate)" "$MAIN 1"
}

test_a_line_that_the_compiler_left_out_is_not_line_0() {
	local command

	# Line 25, column 5 becomes line 0.
	perl -0777 -pe 's/(?<=\0\0)(.)[\x64-\x67]\0\0(?=.{14}\0\0)/$1\0\0\0/gs' "$HOT" >perf.data
	for command in 'annotate --stdio' 'progs -v -i perf.data' 'report --stdio -s srcline' \
		'script -F ip,srcline' 'export --lines' 'diff perf.data perf.data --by line'; do
		# shellcheck disable=SC2086 # a command and its options
		perf-bpf $command "${SYMBOLS[@]}" >out 2>err
		assert_grep 'hot.bpf.c:\?' out
		assert_no_grep 'hot.bpf.c:0' out
	done
}
