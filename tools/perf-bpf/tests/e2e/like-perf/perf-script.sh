# SPDX-License-Identifier: GPL-2.0-only
# script's rarer fields and flags, byte for byte against perf 6.12.
. "$TESTS/compare.sh"
. "$TESTS/like-perf.sh"

# like_newest_perf OPTION...: for each line of further options on stdin.
like_newest_perf() {
	local -a options

	need_perf_from 6.12
	while read -ra options; do
		same_script "$PERF" "$@" "${options[@]}" </dev/null
	done
}

# A static program, so that every frame in user space has one name that all agree on.
record_program() {
	need_root
	need_perf_from 6.12
	need cc
	cat >busy.c <<-END
		static volatile long sum;

		int main(void)
		{
			for (long i = 0; i < 20000000; i++) {
				sum += i;
				sum ^= i << 3;
			}
		}
	END
	cc -g -O1 -static busy.c -o busy
	"$PERF" record -q -N -o busy.data "$@" -- ./busy
}

test_each_of_perfs_flags_is_taken_or_refused() {
	check_flags script
}

test_registers_cgroups_and_the_time_of_day_are_perfs() {
	record_program -k mono --all-cgroups --namespaces --switch-events -I --user-regs -e cpu-clock
	like_newest_perf -i busy.data <<-END
		-F ip,iregs
		-F +uregs,+cgroup,+tod
		-F tod --ns
		-F +misc --show-cgroup-events --show-namespace-events --show-switch-events
	END
	assert_grep PERF_RECORD_NAMESPACES our.script
}

test_instructions_and_source_are_perfs() {
	[ "$(uname -m)" = x86_64 ] || skip "perf finds instructions only on x86"
	record_program -e cpu-clock:u
	like_newest_perf -i busy.data -S main <<-END
		-F ip,insn,insnlen
		-F ip,srcline --full-source-path
		-F ip,srccode
	END
	assert_grep '^\|[67] +sum ' our.script
}

test_instructions_of_programs_are_those_that_annotate_shows() {
	set -- -i "$FIXTURES/hot-amd64.data"
	perf-bpf script "$@" -G -F ip,sym,symoff,insn,disasm,srccode >out 2>/dev/null
	assert_grep '_heavy\+0x27 insn: 48 0f af c6		imul %rsi,%rax$' out
	assert_grep '_tail_stage\+0x64 insn: eb c2		jmp bpf_prog_[0-9a-f]*_tail_stage\+0x28$' out

	perf-bpf annotate "$@" --all --stdio >annotated 2>/dev/null
	sed -n 's/^|[0-9]*[[:space:]]*//p' out | sort -u >lines
	assert_between "$(wc -l <lines)" 5 100 "distinct lines"
	while read -r line; do
		grep -qF -- "$line" annotated || fail "annotate has no line '$line'"
	done <lines
}

test_times_and_chains_are_shaped_as_by_perf() {
	gzip -dc "$FIXTURES/hot-amd64.kallsyms.gz" >kallsyms
	mkdir empty
	like_newest_perf -i "$FIXTURES/hot-amd64.data" --kallsyms kallsyms --symfs empty <<-END
		-G --reltime
		-G --reltime --time 0.1,0.2
		-G --deltatime --ns
		-G -L
		-G --show-round-events
		--stop-bt do_syscall_64,jhash
	END
}

test_events_switch_the_output_as_in_perf() {
	like_newest_perf -i "$FIXTURES/sched-amd64.data" --switch-on sched:sched_waking \
		--switch-off sched:sched_switch <<-END

			--show-on-off-events
		END
}

test_each_event_gets_the_file_that_perf_gives_it() {
	need_perf_from 6.12
	mkdir ours perfs
	cp "$FIXTURES/sched-amd64.data" ours/x.data
	cp ours/x.data perfs/x.data
	"$PERF" script -f -i perfs/x.data --per-event-dump >perf.out
	perf-bpf script --like 6.12 -i ours/x.data --per-event-dump >our.out
	diff -r ours perfs
	assert_grep 'sched_switch.dump \([1-9]' our.out
	diff <(sed 's/.*MB perfs//' perf.out) <(sed 's/.*MB ours//' our.out)
}

test_branches_and_switches_in_the_corpus_are_perfs() {
	local name

	need_corpus
	mkdir empty
	set -- --kallsyms /dev/null --symfs empty
	for name in branch-4.14 bpf35-amd-brspec-5.19 arm64-hwindex-5.15; do
		like_newest_perf "$@" -i "$CORPUS/$name.data" <<-END
			-F +brstack
			-F ip,brstacksym
			-F ip,brstackoff
		END
	done
	like_newest_perf "$@" -i "$CORPUS/switch-ns-4.14.data" <<<'--show-switch-events -F +misc'
}

test_branches_are_named_as_by_perf() {
	local main

	need cc
	echo 'int main(void) { return 0; }' >tiny.c
	cc -static tiny.c -o tiny
	main=$(nm tiny | awk '$3 == "main" { print $1 }')
	forge calls.data <<-END
		lbr
		comm 1 tiny
		mmap 1 400000 100000 0 $PWD/tiny
		calls 1 $main $(printf '%x' $((0x$main + 4))) $main
	END
	like_newest_perf -i calls.data -G <<<'-F ip,dsoff,brstacksym'
	assert_grep 'main\+0x4 \(.*/main\+0x0 ' our.script
}

test_changes_to_the_kernels_code_are_shown_as_by_perf() {
	printf 'ffffffff81000000 T _text\nffffffff81000100 T patched\nffffffff81000200 T _etext\n' >kallsyms
	forge poke.data <<-END
		mmap ffffffff ffffffff81000000 1000 ffffffff81000000 [kernel.kallsyms]_text
		comm 1 init
		text-poke 1 ffffffff81000104 14
	END
	like_newest_perf -i poke.data --kallsyms kallsyms <<<--show-text-poke-events
	assert_grep 'patched\+0x4 old len 20' our.script
}

test_the_header_and_the_dump_are_reports() {
	local flags

	for flags in --header-only '--header-only -I' -D; do
		# shellcheck disable=SC2086
		perf-bpf script -i "$FIXTURES/sched-amd64.data" $flags >script.out
		# shellcheck disable=SC2086
		perf-bpf report -i "$FIXTURES/sched-amd64.data" $flags | sed '/^Aggregated stats/,$d' >report.out
		assert_grep 'nrcpus|PERF_RECORD_SAMPLE' script.out
		diff -B script.out report.out
	done
}

# script.sh ends as skipped when perf has no Python, so this runs its other half.
test_perfs_parallel_script_drives_it() {
	local driver=${PERF_BPF_PEER:-}

	driver=${driver%/*}/scripts/python/parallel-perf.py
	[ -f "$driver" ] || skip "PERF_BPF_PEER names no perf with its source beside it"
	need python3
	make_stand_in
	PATH=$PWD/stand-in:$PATH python3 "$driver" -o parts --jobs 2 --nr 3 -- \
		perf script -i "$FIXTURES/hot-amd64.data" -G >log
	perf-bpf script -i "$FIXTURES/hot-amd64.data" -G >whole 2>/dev/null
	cat parts/time-range-*/out.txt | diff - whole
}
