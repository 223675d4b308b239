# SPDX-License-Identifier: GPL-2.0-only
# verify. What it shares with bench is tested in bench.sh.
. "$TESTS/balancer.sh"

verify() {
	perf-bpf verify --format json "$@"
}

# Since Linux 7.3 the verifier takes a plain loop as a whole. Before, it went through every round.
visits_every_round() {
	[ "$(verify "$BALANCER" --prog balance | jq '.programs[0].verified_insns')" -gt 1000 ]
}

# build_laborious OBJECT [FLAG...]: one whose rounds any verifier has to visit.
build_laborious() {
	visits_every_round || set -- "$@" -DUNROLLED
	build_balancer "$@"
}

assert_lines_add_up() {
	assert_eq "$(jq -c '[.programs[] | [.lines[].verified_insns] | add]' "$1")" \
		"$(jq -c '[.programs[].verified_insns]' "$1")" 'sums of the lines'
}

# assert_as_bpftool OBJECT PROGRAM: the file "out" has the figures of a load that is not ours.
assert_as_bpftool() {
	local pin=/sys/fs/bpf/${1##*/} count

	need bpftool
	bpftool -d prog loadall "$1" "${pin%%.*}" >log 2>&1
	count=$(sed -n "/prog '$2': -- BEGIN/,/-- END/s/^processed \([0-9]*\) insns.*/\1/p" log)
	assert_eq "$(jq -r --arg name "$2" '.programs[] | select(.name == $name) |
		"\(.verified_insns) \(.bytecode_bytes) \(.is_partial)"' out)" \
		"$count $(bpftool -j prog show pinned "${pin%%.*}/$2" | jq .bytes_xlated) false"
}

test_counts_are_the_kernels() {
	also_in_guest
	enter_namespaces
	build_laborious balancer.o
	verify balancer.o >out
	assert_eq "$(jq '.programs | length' out)" 11 programs
	assert_lines_add_up out
	assert_as_bpftool ./balancer.o balance
	assert_eq "$(jq '.programs[0].stack_depth' out)" 8 'bytes of stack'

	# The verifier goes through each of the loop's 200 rounds.
	jq '.programs[0] | [.lines[] | select(.text | test("ROUNDS|hash = .hash")).verified_insns] | add' out >loop
	assert_between "$(cat loop)" 800 3000 'instructions of the loop'
	assert_between "$(jq '.programs[0].inlined[] | select(.name == "scramble").verified_insns' out)" \
		"$(cat loop)" $(($(cat loop) + 10)) 'instructions of its function'
}

test_objects_of_xdp_tools() {
	local name

	also_in_guest 6.12
	enter_namespaces
	need_xdp_tools
	for name in xdpfilt_alw_tcp xdpfilt_dny_eth; do
		verify "$XDP_TOOLS/$name.o" >out
		assert_lines_add_up out
		assert_as_bpftool "$XDP_TOOLS/$name.o" $name
		assert_grep '\.h:[0-9]+$' <(jq -r '.programs[0].hottest_line' out)
	done
}

test_subprograms_and_program_arrays() {
	also_in_guest 6.12
	need_root
	verify "$STAGED" >out
	assert_lines_add_up out
	assert_eq "$(jq -r '.programs[] | select(.name == "one_copy").functions[].name' out | sort | xargs)" \
		'one_copy subprogram'
	verify "$STAGED" --prog first_stages >out
	assert_eq "$(jq -r '.programs[] | "\(.name) \(.jit_bytes > 0)"' out)" 'first_stages true'
}

test_a_refusal_has_its_line_and_its_profile() {
	local line

	also_in_guest
	need_root
	build_balancer unsafe.o -DUNCHECKED
	line=$(line_of 'packet->ip.daddr = backend')
	refuses "^perf-bpf: balancer.bpf.c:$line: balance is refused at 'packet->ip.daddr .*invalid mem access 'map_value_or_null'$" \
		verify unsafe.o
	assert_lines_add_up refused.out
	assert_eq "$(jq -r '.programs[] | select(.refusal) | "\(.name) \(.refusal_line)"' refused.out)" "balance $line"
	assert_eq "$(jq '[.programs[] | select(.jit_bytes)] | length' refused.out)" 10 'programs that loaded'

	refuses 'is refused' perf-bpf verify unsafe.o
	assert_grep "% +balancer.bpf.c:$line " refused.out
	refuses "refuses balance in unsafe.o; 'perf bpf verify' says why" perf-bpf bench unsafe.o --prog balance
}

# Its log has a line for each of a million instructions.
test_a_program_past_the_limit_in_little_memory() {
	need_root
	need /usr/bin/time
	visits_every_round || skip "this verifier does not visit every round of a loop"
	build_balancer long.o -DROUNDS=500000
	refuses 'balance is refused at .*too large' /usr/bin/time -qo rss -f %M \
		perf-bpf verify --format json long.o --prog balance -o graph.folded
	assert_lines_add_up refused.out
	assert_eq "$(jq -r '.programs[0] | "\(.verified_insns) \(.limit_percent | round) \(.is_partial)"' refused.out)" \
		'1000001 100 false'
	assert_between "$(awk '/scramble/ { sum += $NF } END { print sum }' graph.folded)" 999000 1000000
	grep -q __asan_init "$BUILD/perf-bpf" || assert_between "$(cat rss)" 1 60000 KiB
}

test_a_field_that_the_kernel_lacks() {
	local rounds

	need_root
	for rounds in 1 5000; do
		compile_text own.o -DROUNDS=$rounds <<-'END'
			struct task_struct { int no_such_field; } __attribute__((preserve_access_index));
			volatile __u64 state;
			SEC("raw_tp") int newer(void *ctx)
			{
				for (int i = 0; i < ROUNDS; i++)
					state *= 3;
				return ((struct task_struct *)bpf_get_current_task_btf())->no_such_field;
			}
			char LICENSE[] SEC("license") = "GPL";
		END
		refuses 'text.c:9: newer is refused at .*: (failed to resolve .*no_such_field|.* this kernel lacks)' verify own.o
	done
}

test_a_program_array_that_cannot_be_filled() {
	need_root
	compile_text own.o <<-'END'
		SEC("xdp") int one(void *ctx) { return 0; }
		SEC("tc") int another(void *ctx) { return 0; }
		struct {
			__uint(type, BPF_MAP_TYPE_PROG_ARRAY); __uint(max_entries, 2); __uint(key_size, 4);
			__array(values, int(void *));
		} mixed SEC(".maps") = { .values = { one, another } };
	END
	refuses 'cannot load own.o: .*mixed' verify own.o
}

test_a_partial_profile_says_so() {
	also_in_guest
	need_root
	build_laborious long.o -DROUNDS=5000
	verify long.o --prog balance --max-log 1M >out 2>err
	assert_grep 'profile of balance is partial' err
	assert_eq "$(jq '.programs[0].is_partial' out)" true
	assert_lines_add_up out
	assert_grep ':[0-9]+$' <(jq -r '.programs[0].hottest_line' out)
}

test_two_objects() {
	need_root
	build_laborious shorter.o
	build_laborious longer.o -DROUNDS=400 -Ddrop_it=renamed
	refuses '^perf-bpf: regression in balance: the verifier has 9[0-9.]+% more' \
		verify shorter.o longer.o --fail-above 50
	assert_eq "$(jq -r '.changes[] | select(.verdict != "same") | "\(.prog) \(.verdict)"' refused.out | xargs)" \
		'balance worse renamed added drop_it removed'
	verify shorter.o longer.o --fail-above 100 >out
	verify longer.o shorter.o --fail-above 0 >out
	assert_eq "$(jq -r '.changes[0].verdict' out)" better
}

test_the_source_view_and_the_flame_graph() {
	need_root
	need xmllint
	build_laborious balancer.o
	perf-bpf verify balancer.o --prog balance -v -o graph.svg >out
	assert_grep '^ 9[0-9.]+% .* scramble \(inlined\)' out
	assert_grep "% +balancer.bpf.c:$(line_of 'hash = (hash') +hash = " out
	xmllint --noout graph.svg
	assert_grep scramble graph.svg
}

test_a_section_that_tells_no_type() {
	need_root
	echo '__attribute__((section("own"))) int mine(void) { return 2; }' >mine.c
	compile_bpf mine.c mine.o
	refuses 'mine is refused.*--type' verify mine.o
	refuses 'does not tell its type.*--type' perf-bpf bench mine.o
	assert_eq "$(verify mine.o --type xdp | jq -r '.programs[0] | "\(.type) \(.verified_insns)"')" 'xdp 2'
	assert_grep XDP_PASS <(perf-bpf bench mine.o --type xdp -d 0.05)
}

test_progs_shows_the_same_count() {
	local count

	need_root
	count=$(verify "$STAGED" --prog looped | jq '.programs[0].verified_insns')
	perf-bpf bench "$STAGED" --prog looped -d 0.2 -o perf.data >out
	assert_eq "$(of_prog looped .verified_insns)" "$count"
	assert_grep "verified +$count instructions" <(perf-bpf progs -i perf.data -v --prog looped)
}
