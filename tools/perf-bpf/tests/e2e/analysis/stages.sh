# SPDX-License-Identifier: GPL-2.0-only
# Cost by inlined function, in every command, and helpers that the verifier inlined.
# shellcheck source=../../stages.sh
. "$TESTS/stages.sh"

OLD=$FIXTURES/staged-old.data NEW=$FIXTURES/staged-new.data

# total_of FUNCTION: by progs, in the old fixture.
total_of() {
	perf-bpf progs -i "$OLD" -v --format json |
		jq --arg name "$1" '[.programs[].inlined[] | select(.name == $name).total] | add'
}

# run_staged PROGRAM [SECONDS [OPTION...]]: records it into perf.data.
run_staged() {
	local seconds=${2:-0.3} rate=3989

	need_root
	[ -z "${PERF_BPF_GUEST:-}" ] || seconds=2 rate=499
	perf-bpf record -q -F $rate "${@:3}" -- bpfrun "$STAGED" "$1" "$seconds" >ids
}

# share_of PROGRAM LIST NAME: the percentage of the program that an entry of that list has.
share_of() {
	of_prog "$1" "100 * ([.$2[] | select(.name == \"$3\").total] | add // 0) / .total"
}

test_stages_have_their_known_split() {
	local stage

	run_staged first_stages 2 -F 9973
	perf-bpf progs -i perf.data -v --format json | jq '[.programs[].inlined[]] |
		([.[] | select(.name == "spin").total] | add) as $all |
		map({ key: .name, value: (600 * .total / $all) }) | from_entries' >rounds
	for stage in parse:300 look_up:100 encapsulate:200; do
		assert_between "$(jq ".${stage%:*} / ${stage#*:}" rounds)" 0.9 1.1 "$stage"
	done
}

test_the_figures_add_up() {
	cp "$OLD" perf.data
	assert_eq "$(of_prog first_stages '[.self == ([.inlined[].self] | add),
		.total == .inlined[0].total, (.inlined | map(.name) | length == (unique | length)),
		([.inlined[] | select(.name == "spin").total] ==
		 [[.stages[] | select(.name == "spin").total] | add])] | all')" true
	assert_eq "$(of_prog first_stages '[.stages[] | "\(.depth) \(.name):\(.line)"] | join(", ")')" \
		'0 first_stages:null, 1 parse:73, 2 spin:57, 1 look_up:74, 2 spin:62'
	assert_eq "$(of_prog last_stage .hottest_stage) $(of_prog first_stages .hottest_stage)" 'encapsulate parse'
	assert_empty warnings

	perf-bpf progs -i perf.data -v >out
	assert_grep ' first_stages .* parse, staged\.bpf\.c:5[01]$' out
	assert_grep '%  +- +look_up \(inlined\) +staged\.bpf\.c:74$' out
}

test_every_command_has_the_same_stages() {
	local parse
	parse=$(total_of parse)
	assert_between "$parse" 100 1e9 'samples in parse'

	assert_eq "$(perf-bpf script -i "$OLD" | grep -c ' parse+0x[0-9a-f]* (inlined)$')" "$parse" script
	assert_eq "$(perf-bpf export -i "$OLD" --to folded |
		awk '/_first_stages;parse \(inlined\)[; ]/ { sum += $NF } END { print sum }')" "$parse" folded
	assert_eq "$(perf-bpf annotate -i "$OLD" --format json first_stages | jq -c '.functions[0] |
		[(.stages[] | select(.name == "parse").total),
		 ([.insns[] | select(.inlined[-1].name == "parse").total] | add)]')" "[$parse,$parse]" annotate
	assert_eq "$(perf-bpf report -i "$OLD" --stdio -g folded,0,caller,count --no-children -s sym |
		awk '/_first_stages;parse \(inlined\)/ { sum += $1 } END { print sum }')" "$parse" report

	perf-bpf annotate -i "$OLD" --stdio first_stages >out
	assert_grep '% from look_up at staged\.bpf\.c:74 > spin at staged\.bpf\.c:62 \(inlined\)$' out
	assert_grep '^ +in parse at staged\.bpf\.c:73 > spin at staged\.bpf\.c:57 \(inlined\)$' out
	assert_grep 'encapsulate \(inlined\)' <(perf-bpf export -i "$OLD" --to svg)
	assert_grep 'encapsulate \(inlined\)' <(perf-bpf export -i "$OLD" --to html)
}

test_pprof_reads_stages_as_inlined() {
	go tool -n pprof >/dev/null 2>&1 || skip "Go's pprof is not installed"
	perf-bpf export -i "$OLD" -o out.pb.gz
	go tool pprof -symbolize=none -sample_index=samples -top out.pb.gz >top
	assert_eq "$(awk '/ parse \(inline\)$/ { print $4 }' top)" "$(total_of parse)"
}

test_no_inline_turns_them_off() {
	local command

	for command in 'progs -v' 'report --stdio' script 'annotate --stdio' 'export --to folded'; do
		# shellcheck disable=SC2086 # it is a command and its options
		perf-bpf $command -i "$OLD" --no-inline >out
		assert_grep first_stages out
		assert_no_grep 'look_up( |\+)|--bpf-object' out
	done
	assert_no_grep 'look_up' <(perf-bpf export -i "$OLD" --no-inline --to pprof | gzip -d | tr -c '[:print:]' '\n')
	assert_no_grep inlined <(perf-bpf script -i "$OLD" -G)
}

test_diff_finds_the_stage_that_grew() {
	perf-bpf diff --by inlined --format json "$OLD" "$NEW" >out 2>warnings
	assert_empty warnings
	jq '.changes | map({ key: "\(.prog) \(.function)", value: . }) | from_entries' out >rows
	assert_eq "$(jq -r '[.["first_stages parse", "first_stages look_up", "last_stage encapsulate"].verdict] |
		join(" ")' rows)" 'worse noise noise'
	assert_between "$(jq '.["first_stages parse"].change_percent' rows)" 40 60 'the growth of parse'
	refuses 'leave out --no-inline' perf-bpf diff --by inlined --no-inline "$OLD" "$NEW"
}

test_diff_says_when_stages_are_unknown() {
	perf-bpf diff --by inlined --format json "$FIXTURES"/maps-{old,new}.data >out 2>warnings
	assert_grep 'comparing two_maps as a whole' warnings
	assert_eq "$(jq -r '[.changes[].function] | join(" ")' out)" two_maps
}

test_a_recording_that_was_cut_keeps_its_stages() {
	run_staged first_stages
	head -c "$(perf-bpf report --header-only | awk '/data (offset|size)/ { sum += $NF } END { print sum }')" \
		perf.data >cut.data
	perf-bpf progs -i cut.data >out 2>warnings || true
	assert_grep ' parse, staged' out
}

test_every_file_of_a_series_has_stages() {
	local file nr=0

	run_staged first_stages 1 --switch-output=0.3s
	for file in perf.data.2*; do
		perf-bpf progs -i "$file" --format json |
			jq -r '.programs[] | select(.name == "first_stages" and .total > 50).hottest_stage' >stage
		[ ! -s stage ] || { assert_eq "$(cat stage)" parse "$file" && nr=$((nr + 1)); }
	done
	assert_between $nr 2 100 'files with samples'
}

test_top_has_stages() {
	need_root
	start_loader bpfrun "$STAGED" first_stages 600
	top_names_stage() {
		perf-bpf top -d 0.3 -n 2 --prog first_stages "$@" >out && grep -q ' parse, staged' out
	}
	eventually top_names_stage || fail "no stage in: $(cat out)"
	! top_names_stage --no-inline || fail '--no-inline has stages'
}

# Nearly all that these programs do is look up, so the program's own instructions must count too.
test_inlined_lookups_count_for_their_map() {
	also_in_guest
	run_staged hash_lookups
	assert_between "$(of_prog hash_lookups '100 * .maps[0].total / .lines[0].total')" 90 110 \
		'the hash map, beside the line of its look-up'
	assert_between "$(share_of hash_lookups helpers 'bpf_map_lookup_elem (inlined)')" 1 60 'its inlined part'

	run_staged array_lookups
	assert_between "$(share_of array_lookups maps slots)" 5 70 'the array'
	assert_eq "$(of_prog array_lookups '.maps[0].total')" \
		"$(perf-bpf report --format json -n -g none --no-children -s map |
			jq '[.. | objects | select(.map == "slots").samples] | add')" 'report -s map'
	assert_grep '[0-9] +slots +lookup .*array_lookups' <(perf-bpf mem report --maps)
}

test_only_the_lookups_own_instructions_count() {
	also_in_guest
	run_staged array_lookups
	perf-bpf annotate --format json array_lookups | jq -r '.functions[0] |
		(.insns | map(.text | test("slots")) | rindex(true)) as $first |
		(.insns[$first:] | map(.label != null) | indices(true)[1]) as $length |
		([.lines[].calls[] | select(.name | test("lookup_elem")).total] | add),
		([.insns[$first:$first + $length][].samples] | add), ([.insns[$first - 2:$first + $length][].samples] | add)' |
		xargs >figures
	read -r charged least most <figures
	assert_between "$charged" "$least" "$most" "samples from the map's address to the end of the look-up"
}

test_an_inlined_loop_is_a_helper() {
	also_in_guest 6.12
	run_staged looped
	assert_between "$(share_of looped helpers 'bpf_loop (inlined)')" 10 100
}

test_a_hot_line_shows_the_kernel_down_to_the_leaf() {
	local leaf

	run_staged reads_clock
	# shellcheck disable=SC2016 # it is jq's variable
	assert_eq "$(of_prog reads_clock '.lines[0] | .calls as $calls |
		[([$calls[] | select(.depth == 0).total] | add) == ([$calls[].self] | add),
		 ($calls | any(.depth > 0))] | all')" true

	# The leaves are those that report finds under the program. Kernels differ in which they have.
	leaf=$(of_prog reads_clock '[.lines[0].calls[] | select(.depth > 0)] | max_by(.self).name')
	assert_eq "$(of_prog reads_clock "[.lines[].calls[] | select(.name == \"$leaf\").self] | add")" \
		"$(perf-bpf report --prog reads_clock --format json -n -g none --no-children -s prog,sym |
			jq --arg leaf "$leaf" '[.. | objects | select(.sym == $leaf and .prog != null).samples] | add')"
	assert_grep "%      +$leaf\$" <(perf-bpf progs -i perf.data -v)
	assert_grep "%   +in $leaf\$" <(perf-bpf annotate --stdio reads_clock)
}
