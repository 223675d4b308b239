# SPDX-License-Identifier: GPL-2.0-only
# annotate's rarer flags, against perf and objdump.
. "$TESTS/like-perf.sh"
. "$TESTS/native.sh"

HOT=(-i "$FIXTURES/hot-amd64.data" --kallsyms "$FIXTURES/hot-amd64.kallsyms.gz")

# Each instruction's figure and address.
figures() {
	awk '$2 == ":" && $3 ~ /^[0-9a-f]+:$/ { print $1, $3 }'
}

functions() {
	perf-bpf annotate "$@" | awk '$1 == "TOTAL" { print $3 }' | xargs
}

test_flags_are_ours_or_refused() {
	check_flags annotate
}

test_it_passes_perfs_test() {
	passes_perfs_test annotate
}

test_native_figures_are_perfs() {
	local options

	need_perf_from 6.12
	build_libraries -O1
	{
		echo "feature 6 $(uname -m)"
		mapped "$PWD/native.so"
		printf 'sample 1 %s\n' "$(at native.so outer)"{,} "$(at native.so inner)" \
			"$(at native.so outer "$(after native.so outer div)")"
	} | forge perf.data

	for options in -l -n --show-total-period '--percent-type global-period' '--no-source -q' \
		'--percent-limit 50 --skip-missing --skip-empty' '--objdump objdump'; do
		# shellcheck disable=SC2086 # several words
		{
			"$PERF" annotate --stdio $options | figures >theirs
			perf-bpf annotate $options | figures >ours
		}
		assert_grep '^[1-9]' theirs
		diff theirs ours || fail "with $options"
	done
}

test_objdump_spells_instructions_on_request() {
	[ "$(uname -m)" = x86_64 ] || skip "it is about x86's two syntaxes"
	build_libraries -O1
	forge_calls
	objdump -d -M intel --no-show-raw-insn --disassemble=outer native.so |
		sed -n 's/^ *[0-9a-f]*:\t//p' | grep -v '<' | tr -s ' ' >theirs
	assert_grep 'mov e.., *e..' theirs
	perf-bpf annotate outer -M intel >out
	sed -n 's/^ *[0-9.]* : *[0-9a-f]*: *//p' out | grep -v '<' | diff theirs -
	assert_grep 'call 0x[0-9a-f]+ <inner>  \(total 75\.00\)$' out
	assert_grep 'call 0xffffffff[0-9a-f]{8} <htab_map_update_elem>' <(perf-bpf annotate "${HOT[@]}" -M intel)

	refuses 'cannot run \./none.*install binutils' perf-bpf annotate --objdump ./none
	refuses 'false failed: it printed no instructions' perf-bpf annotate --objdump false
}

test_source_can_be_moved_hidden_or_named_in_full() {
	local -i depth

	build_libraries -O1
	forge_calls
	assert_grep " $PWD/native\.c:[0-9]+ +sum \+= inner" <(perf-bpf annotate outer -P)
	assert_no_grep 'native\.c:' <(perf-bpf annotate outer --no-source)
	assert_grep '^ +3 +[0-9a-f]+: (call|bl) inner$' <(perf-bpf annotate outer -n --stdio2)

	mkdir -p "moved/${PWD##*/}"
	sed 's/sum += inner/near += inner/' native.c >moved/native.c
	sed 's/sum += inner/far += inner/' native.c >"moved/${PWD##*/}/native.c"
	depth=$(tr -cd / <<<"$PWD" | wc -c)
	assert_grep 'far \+= inner' <(perf-bpf annotate outer --prefix moved)
	assert_grep 'near \+= inner' <(perf-bpf annotate outer --prefix moved --prefix-strip $depth)
	refuses 'give --prefix too' perf-bpf annotate --prefix-strip 1

	rm native.c
	assert_grep 'no text for the lines' <(perf-bpf annotate outer 2>&1)
	assert_no_grep 'no text for the lines' <(perf-bpf annotate outer -q 2>&1)
}

test_a_limit_chooses_bpf_functions_too() {
	assert_eq "$(functions "${HOT[@]}" --percent-limit 10.5)" 'heavy tail_stage'
	refuses 'lower --percent-limit' perf-bpf annotate "${HOT[@]}" --percent-limit 90
}
