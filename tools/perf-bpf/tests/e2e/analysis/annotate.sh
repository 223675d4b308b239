# SPDX-License-Identifier: GPL-2.0-only
# annotate: on stored recordings whose answers are known, and live against objdump and bpftool.
. "$TESTS/objdump.sh"
. "$TESTS/zoo.sh"

MAIN=classify_packets_with_a_long_name

# A load that lasts for a time must get enough of a busy machine for its ratios to hold.
EAGER=(nice -n -15)

hot() {
	perf-bpf annotate -i "$FIXTURES/hot-$1.data" --kallsyms "$FIXTURES/hot-$1.kallsyms.gz" "${@:2}"
}

maps() {
	perf-bpf annotate -i "$FIXTURES/maps-old.data" "$@"
}

names() {
	jq -r '[.functions[].name] | join(" ")'
}

titles() {
	sed -n 's/^ TOTAL   SELF  \([^ ]*\) .*/\1/p' | xargs
}

# agrees_with_objdump JSON MACHINE little|big: on every instruction, up to where the data starts.
agrees_with_objdump() {
	local hex i nr
	nr=$(jq '.functions | length' "$1")
	assert_between "$nr" 1 1000 functions

	for ((i = 0; i < nr; i++)); do
		jq -r --argjson i "$i" '.functions[$i].insns | (map(.text | test("^\\.(short|quad)")) | index(true)) as $data |
			.[:$data][] | [.offset, .bytes, .text, .label] | @tsv' "$1" >insns
		hex=$(cut -f 2 insns | tr -d '\n' | sed 's/../\\x&/g')
		printf '%b' "$hex" >code

		# Labels become offsets again. Where a name stands for an address, only the rest counts.
		awk -F '\t' 'NR == FNR { at[$4] = $1; next }
			match($3, /\.L[0-9]+$/) { $3 = substr($3, 1, RSTART - 1) at[substr($3, RSTART)] }
			{ printf "%x\t%s\n", $1, $3 }' insns insns | normalize_insns >ours
		objdump_insns "$2" "$3" code | normalize_insns >theirs
		awk -F '\t' '$3 ~ /^(call|j[a-z]+|bl?) ([a-z_]|0x........)|^mov(abs)? \$[a-z_]|^ibhf/ { printf "%x\n", $1 }' insns >named
		diff <(cut -d ' ' -f 1 theirs) <(cut -d ' ' -f 1 ours)
		diff <(without_named theirs) <(without_named ours)
	done
}

without_named() {
	awk 'FILENAME == "named" { skip[$1]; next } !($1 in skip)' named "$1"
}

test_lines_have_exactly_their_samples() {
	local arch

	for arch in amd64 arm64 s390x; do
		hot "$arch" --format json >out
		jq -r '.functions[] | .name as $name | .lines[] | select(.total + .interrupted > 0) |
			[$name, .file, .line, .self, .total + .interrupted] | @tsv' out | sort >ours
		tail -n +2 "$FIXTURES/hot-$arch.lines.tsv" | sort | diff - ours
		assert_eq "$(jq '[.functions[] | .self == ([.insns[].samples] | add) and
			all(.lines[]; .total == .self + ([.calls[].total] | add // 0))] | all' out)" true "the sums"
	done
}

test_instructions_agree_with_objdump() {
	need_objdump_for aarch64
	need_objdump_for s390
	hot amd64 --format json >out && agrees_with_objdump out i386:x86-64 little
	hot arm64 --format json >out && agrees_with_objdump out aarch64 little
	hot s390x --format json >out && agrees_with_objdump out s390:64-bit big
}

test_instructions_of_the_corpus_agree_with_objdump() {
	need_corpus
	need_objdump_for aarch64
	perf-bpf annotate -i "$CORPUS/bpf35-amd-brspec-5.19.data" --prog 5,8,9,10 --format json >out
	agrees_with_objdump out i386:x86-64 little

	# These have no line information, and no names.
	perf-bpf annotate -i "$CORPUS/bpf14-arm64-zstd-6.5.data" --prog 28,29 --format json >out
	agrees_with_objdump out aarch64 little
	assert_eq "$(jq -c '[.functions[] | [.lines, (.insns | length > 100)]]' out)" '[[[],true],[[],true]]'
}

test_each_subprogram_has_its_own_code() {
	local arch

	# The multiplier of heavy() is 0x5851f42d4c957f2d, and that of light() 0x27bb2ee687b0b0fd.
	for arch in amd64 arm64 s390x; do
		hot "$arch" heavy >one
		hot "$arch" light >other
		assert_grep 0x5851 one
		assert_grep 0x27bb other
		assert_no_grep 0x27bb one
	done
}

test_calls_are_named_on_every_machine() {
	local arch

	for arch in amd64 arm64 s390x; do
		hot "$arch" --format json "$MAIN" | jq '.functions[0]' >out
		assert_eq "$(jq -r '.insns[].text | select(test("^(call|blr|basr) "))' out |
			sed 's/.*[ <]//; s/>//' | xargs)" 'heavy light htab_map_update_elem' "calls on $arch"
		assert_eq "$(jq -c '[.lines[].calls[] | [.name, .kind]]' out)" \
			'[["heavy","subprogram"],["light","subprogram"],["htab_map_update_elem","helper"]]'
	done
	hot amd64 --all >out
	assert_grep ' jmp tail_stage\+0xb$' out
}

test_text_has_lines_then_code() {
	hot amd64 "$(hot amd64 --format json | jq -r '.functions[0].symbol')" >out 2>err
	assert_empty err
	head -n 8 out | diff - <(
		cat <<-END
			 TOTAL   SELF  $MAIN  (xdp, id 7)  hot.bpf.c
			100.0%   1.7%  2178 of 2871 cpu-clock samples (75.9%); percentages below are of this function

			 45.2%   0.9%  hot.bpf.c:52  __u64 x = light(heavy(seed));
			                  31.9% in heavy
			                  12.4% in light
			  0.7%   0.7%  hot.bpf.c:55  for (__u32 i = 0; i < 8; i++) {
			 54.0%         hot.bpf.c:58      bpf_map_update_elem(&flows, &key, &x, BPF_ANY); /* UPDATE_LINE */
		END
	)
	assert_grep '^ +\.L1: +49: mov %r13d,-0xc\(%rbp\)$' out
	assert_grep '^ +88: jmp \.L1$' out
	assert_no_grep $'\e| $' out

	hot amd64 heavy -n --asm-raw >out
	assert_grep '^ +477 +477  hot.bpf.c:25 ' out
	assert_grep '^ +477 +5b: eb ca +jmp \.L1$' out
	hot amd64 heavy --percent-type global-hits --view source --stdio-color always >out
	assert_grep $'^\e\\[31m 16\\.6%' out
	assert_no_grep jmp out
}

test_names_choose_functions() {
	assert_eq "$(hot amd64 | titles)" "$MAIN heavy light"
	assert_eq "$(hot amd64 --all | titles)" "$MAIN heavy light tail_stage"
	assert_eq "$(hot amd64 --format json | names)" "$MAIN heavy light tail_stage"
	assert_eq "$(hot amd64 light tail_stage | titles)" "light tail_stage"
	assert_eq "$(hot amd64 "$MAIN" | titles)" "$MAIN heavy light"
	assert_eq "$(hot amd64 classify_packet | titles)" "$MAIN heavy light"
	assert_eq "$(hot amd64 --prog 6 | titles)" tail_stage
	assert_eq "$(hot amd64 -s light --prog 7 | titles)" light
	assert_eq "$(hot amd64 --format json --time 0%-50% | jq '.functions[0].total < 1500')" true
}

test_csv_has_the_figures_of_json() {
	maps --view all --format json >out.json
	maps --view all --format csv >out.csv
	assert_eq "$(awk -F , '$3 == "line" { print $5, $(NF - 1), $NF }' out.csv | grep -v '^0 ')" \
		"$(jq -r '.functions[].lines[] | select(.line > 0) | "\(.line) \(.self) \(.total)"' out.json)"
	assert_eq "$(grep -c ',insn,' out.csv) $(grep -c ',bytecode,' out.csv)" \
		"$(jq -r '.functions[0] | "\(.insns | length) \(.bytecode | length)"' out.json)"
	assert_grep ',call,.*,htab_map_update_elem,quiet,0,[0-9]+$' out.csv
}

test_what_cannot_be_shown_is_explained() {
	refuses 'withheld.*kptr_restrict' perf-bpf annotate -i "$FIXTURES/kptr-restrict-2.data"
	refuses 'withheld.*kptr_restrict' perf-bpf annotate -i "$FIXTURES/kptr-restrict-2.data" "$MAIN"
	refuses 'withheld.*kptr_restrict' perf-bpf annotate -i "$FIXTURES/kptr-restrict-2.data" --comms nobody
	refuses "no sampled function or BPF program 'nothing'; try '$MAIN'" hot amd64 heavy nothing
	refuses "'heavy' under --prog" hot amd64 heavy --prog 6
	refuses 'no bytecode.*--view jit' hot amd64 --view bytecode
	refuses 'no sample .* is in a BPF program' hot amd64 --comms nobody
	refuses 'no samples of cycles; choose from: cpu-clock' hot amd64 -e cycles
	refuses 'not a folder' hot amd64 --source-dir missing
	refuses 'bad value' hot amd64 --view hex
	refuses 'only once' hot amd64 -i other

	forge perf.data <<<'sample 1 1000'
	refuses 'has no BPF programs' perf-bpf annotate
	printf '%s\n' callchains 'ksymbol ffffffffc0000000 100 bpf_prog_0123456789abcdef_gone' \
		'sample 1 ffffffffc0000000' | forge perf.data
	refuses 'the name of gone but not its code' perf-bpf annotate
}

test_an_unknown_machine_still_has_its_lines() {
	sed 's/x86_64/mips64/g' "$FIXTURES/hot-amd64.data" >perf.data
	perf-bpf annotate -n heavy >out 2>err
	assert_grep 'cannot disassemble mips64' err
	assert_grep '^ +477 +477  hot.bpf.c:25 ' out
	assert_grep ' 0: \.byte 0x0f,0x1f' out
}

# The source of maps-old.data. A line that has no code has a mark, which BTF cannot know.
write_source() {
	mkdir -p "$(dirname "$1")"
	sed 's|^#pragma nounroll|/* around */|' "$FIXTURES/maps.bpf.c" >"$1"
}

test_source_files_add_the_lines_around() {
	maps >out
	assert_no_grep around out

	write_source src/maps.bpf.c
	maps --source-dir src --view source >out
	assert_grep '^ +maps.bpf.c:[0-9]+ +/\* around \*/$' out
	maps --source-dir src --view source --context 0 >bare
	assert_no_grep around bare

	# As an editor on Windows saves it.
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' src/maps.bpf.c
	maps --source-dir src --view source | diff out -

	# A link may lead anywhere within the folder, and the folder may be a link itself.
	mkdir -p checkout/real
	mv src/maps.bpf.c checkout/real
	ln -s real/maps.bpf.c checkout/maps.bpf.c
	ln -s checkout link
	maps --source-dir link/ --view source | diff out -
}

test_a_source_file_that_differs_is_left_out() {
	write_source maps.bpf.c
	sed -i '1s/^/\n/' maps.bpf.c
	maps >out 2>err
	assert_no_grep around out
	assert_empty err

	maps --source-dir . >out 2>err
	assert_no_grep around out
	assert_grep 'maps.bpf.c is not what the program was built from' err
}

# forge_source_name NAME: perf.data, whose source is at NAME, which has 12 bytes. It has the text of
# all lines but one. The file "secret" matches all of those, and has a secret in that one and around.
forge_source_name() {
	sed "s|\./maps\.bpf\.c|$1|g; s|\t\(\tbpf_map_update_elem(&quiet, &key, &value, BPF_ANY); /\* once\)|\x00\1|g" \
		"$FIXTURES/maps-old.data" >perf.data
	sed 's|^#pragma nounroll|PASSWORD around|; s|.*/\* once \*/|PASSWORD within|' "$FIXTURES/maps.bpf.c" >secret
}

# shown_secrets [OPTION...]: how many lines with a secret there are in annotate's formats and the page.
shown_secrets() {
	local command

	for command in 'annotate --view source' 'annotate --format json' 'annotate --format csv' \
		'export --to html'; do
		# shellcheck disable=SC2086 # a command and its flags
		perf-bpf $command "$@" >out 2>err
		assert_grep thrice out
		grep -c PASSWORD out || true
	done | paste -sd ' '
}

test_a_recording_cannot_have_a_local_file_printed() {
	local name

	for name in ./secret.pem ./maps.bpf.c; do
		forge_source_name "$name"
		mv secret "$name"
		assert_eq "$(shown_secrets)" '0 0 0 0' "secrets from $name"
		perf-bpf diff perf.data perf.data --by line --format json >out
		assert_grep thrice out
		assert_no_grep PASSWORD out
	done

	# The forgery is good: as source in the user's own folder, the file is shown everywhere.
	shown_secrets --source-dir . >counts
	assert_grep '^([1-9][0-9]* ?){4}$' counts
}

test_source_dir_yields_only_source_files_inside_it() {
	mkdir src src-private
	forge_source_name ./secret.pem
	cp secret src/secret.pem
	assert_eq "$(shown_secrets --source-dir src)" '0 0 0 0'
	assert_grep 'secret.pem is not a source file' err

	forge_source_name ./maps.bpf.c
	ln -s secret.pem src/maps.bpf.c
	assert_eq "$(shown_secrets --source-dir src)" '0 0 0 0'

	cp secret src-private/a.c
	ln -sf ../src-private/a.c src/maps.bpf.c
	assert_eq "$(shown_secrets --source-dir src)" '0 0 0 0'
	assert_grep 'src/maps.bpf.c leads outside src' err

	ln -s ../src-private src/a-folder
	forge_source_name a-folder/a.c
	assert_eq "$(shown_secrets --source-dir src)" '0 0 0 0'

	cp secret outside.c
	forge_source_name ../outside.c
	assert_eq "$(shown_secrets --source-dir src)" '0 0 0 0'
}

compile() {
	need_root
	need clang
	clang -target bpf -mcpu=v3 -O2 -fdebug-compilation-dir=. -idirafter "/usr/include/$(cc -print-multiarch)" \
		-c -o prog.o "$@"
}

# clang reads a line's text from the file that #line names, and that is not there yet.
test_only_source_dir_fills_in_text_that_btf_lacks() {
	{ echo '#line 1 "later/maps.bpf.c"' && cat "$FIXTURES/maps.bpf.c"; } >prog.c
	compile -g prog.c
	perf-bpf record -q -- "${EAGER[@]}" bpfrun prog.o two_maps 0.2 >ids
	write_source later/maps.bpf.c

	perf-bpf annotate two_maps >out
	assert_grep 'maps.bpf.c:[0-9]+$' out
	assert_no_grep 'thrice|around' out
	assert_eq "$(perf-bpf annotate two_maps --source-dir . --format json |
		jq '.functions[0].lines | max_by(.total).text | endswith("/* thrice */")')" true
}

# Prints the comment and the map of each line that has both a comment and a call.
maps_by_comment() {
	jq -r '.functions[] | (.lines | map({key: (.line | tostring), value: .text}) | from_entries) as $text |
		.bytecode[] | select(.text | contains(") call ")) |
		"\($text[.line | tostring] | capture("/\\* (?<word>[a-z]+) \\*/").word) \(.map)"' | sort | xargs
}

check_hard_cases() {
	local long=busy_map_with_a_long_name

	perf-bpf annotate -i "$1" hard_cases --view all --format json >out
	assert_eq "$(maps_by_comment <out)" "argument $long callback quiet each $long either null fill null \
inner outer none null reserve events spilled $long submit events"
	assert_eq "$(jq -r '.functions[].insns[].text' out | grep -Eo "[\$<]($long|quiet|outer|events|last_seen|counters)\\b" |
		cut -c 2- | sort -u | xargs)" "$long counters events last_seen outer quiet"
}

# check_two_maps FILE LOW HIGH: the one is updated three times as often as the other.
check_two_maps() {
	perf-bpf annotate -i "$1" two_maps --format json | jq '[.functions[0].lines[] |
		{text} + (.calls[] | select(.map))] | sort_by(.total)' >calls
	assert_eq "$(jq -r '.[] | "\(.text | split(" ")[-2]) \(.name) \(.map)"' calls | xargs)" \
		'once htab_map_update_elem quiet thrice htab_map_update_elem busy_map_with_a_long_name'
	assert_between "$(jq '.[1].total / .[0].total' calls)" "$2" "$3" ratio
}

test_maps_are_followed_in_a_stored_recording() {
	check_two_maps "$FIXTURES/maps-old.data" 2.5 3.5
	check_hard_cases "$FIXTURES/maps-old.data"
	maps >out
	assert_grep '% in htab_map_update_elem \(map quiet\)$' out
	assert_grep ' movabs [$]quiet,%rdi$' out
}

test_maps_are_followed_live() {
	also_in_guest
	compile -g "$FIXTURES/maps.bpf.c"
	perf-bpf record -q -F 1999 -- "${EAGER[@]}" bpfrun prog.o two_maps 2 >ids
	check_two_maps perf.data 2 4.5
	check_hard_cases perf.data
}

check_workload() {
	perf-bpf annotate --prog "$(grep -o '[0-9]*$' said)" --format json >out
	assert_between "$(jq '.functions | INDEX(.name) | .hash_heavy.total / .hash_light.total' out)" 2.2 4 ratio
	assert_eq "$(jq -r '.functions | INDEX(.name).classify.lines | max_by(.total).text' out)" \
		'hash = hash_heavy(hash);'
	# A sample lands after the slow instruction, so the processor decides which line of the loop gets it.
	assert_between "$(jq '.functions | INDEX(.name).hash_heavy |
		([.lines[] | select(.text | test("^(for|hash =)")).self] | add) / .self' out)" 0.9 1 "the loop's share"
}

test_a_program_loaded_during_the_recording_is_annotated_when_gone() {
	need_root
	perf-bpf record -q -- "${EAGER[@]}" "$BUILD/examples/workload" 1 >said
	check_workload
}

test_a_program_loaded_before_the_recording_is_annotated_when_gone() {
	need_root
	in_background "${EAGER[@]}" "$BUILD/examples/workload" 600 >said
	eventually grep -q running said
	perf-bpf record -q -p "$PID" --duration 1
	stop "$PID"
	check_workload
}

# agrees_with_bpftool ID: the program must still be loaded, and in perf.data.
agrees_with_bpftool() {
	# The filter leaves no function sampled, so that all are shown. Older bpftools lack two forms.
	perf-bpf annotate --prog "$1" --comms nobody --view bytecode --format json >out
	jq -r '[.functions[].bytecode[]] | sort_by(.index)[] | "\(.index): \(.text)"' out >ours
	bpftool prog dump xlated id "$1" | sed -En 's/^ *([0-9]+: \(..\) )/\1/p' >theirs
	sed -Ei 's/&\(void __percpu \*\)\((r[0-9]+)\)/\1/; s/= \(s[0-9]+\)([rw][0-9])/= \1/' ours theirs
	diff theirs ours
	assert_between "$(wc -l <ours)" 2 1e6 instructions
}

need_bpftool() {
	bpftool version >/dev/null 2>&1 || skip "bpftool is not installed"
}

test_a_program_without_btf_shows_its_instructions() {
	need_bpftool
	cat >prog.c <<-'END'
		static __attribute__((noinline)) int mix(unsigned int x) { return x * x / (x | 1); }
		__attribute__((section("tc"))) int bare(unsigned int *len) { return mix(*len) == 7; }
	END
	compile prog.c
	in_background "${EAGER[@]}" bpfrun prog.o bare 600 >ids
	eventually grep -qx ready ids
	perf-bpf record -q -p "$PID" --duration 0.3
	kill -STOP "$PID"
	at_exit "kill -KILL $PID"
	agrees_with_bpftool "$(awk '{ print $1; exit }' ids)"
	assert_eq "$(jq -c '[.functions[] | [.lines, (.insns | length > 5), (.bytecode | length > 2)]]' out)" \
		'[[[],true,true],[[],true,true]]'
	assert_eq "$(names <out)" 'bare F1'
	perf-bpf annotate >out
	assert_grep '% +\(no line information\)$' out
	assert_grep '[ <]F1>?$' out
	perf-bpf diff perf.data perf.data >out
	assert_grep ' bare +sched_cls$' out
}

ids_of() {
	sed -n 's/^prog_id:\s*//p' "/proc/$1/fdinfo/"* 2>/dev/null | sort -un
}

has_links() {
	[ "$(cat "/proc/$1/fdinfo/"* 2>/dev/null | grep -c '^link_id')" -ge "$2" ]
}

test_programs_by_others_are_annotated_and_agree_with_bpftool() {
	local tool id
	local -A pid
	enter_namespaces
	need_bpftool
	need opensnoop
	need syscount
	need xdp-filter
	compile -g "$FIXTURES/maps.bpf.c"

	ip link add real0 type veth peer name real1
	xdp-filter load real0
	in_background bpfrun prog.o hard_cases 600 >ids
	eventually grep -qx ready ids
	kill -STOP "$PID"
	at_exit "kill -KILL $PID"
	pid[bpfrun]=$PID
	for tool in opensnoop syscount; do
		in_background "$tool" >/dev/null 2>&1
		pid[$tool]=$PID
	done
	eventually has_links "${pid[opensnoop]}" 2
	eventually has_links "${pid[syscount]}" 1

	# shellcheck disable=SC2016 # the inner shell expands it
	perf-bpf record -q -F 9973 -- bash -c 'for ((i = 0; i < 60000; i++)); do : </dev/null; done'
	for id in $(for tool in "${pid[@]}"; do ids_of "$tool"; done) \
		$(ip -j link show real0 | jq '.[0].xdp.prog.id'); do
		agrees_with_bpftool "$id"
		[ "$(uname -m)" != x86_64 ] || agrees_with_objdump out i386:x86-64 little
	done

	for tool in opensnoop syscount; do
		ids_of "${pid[$tool]}" | paste -sd , >"$tool.ids"
		stop "${pid[$tool]}"
	done
	for tool in opensnoop syscount; do
		perf-bpf annotate --prog "$(cat "$tool.ids")" --format json |
			jq '[.functions[] | {name} + .lines[]] | max_by(.total)' >"$tool"
		assert_eq "$(jq '.total > 3 and .line > 0 and (.text | test("bpf_[a-z_]+\\("))' "$tool")" true \
			"whether the hottest line of $tool calls a helper: $(cat "$tool")"
	done
	assert_grep '"name": "tracepoint__syscalls__sys_(enter|exit)_openat"' opensnoop
	assert_grep '"name": "sys_exit"' syscount
}
