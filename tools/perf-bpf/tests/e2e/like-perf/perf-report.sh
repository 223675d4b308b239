# SPDX-License-Identifier: GPL-2.0-only
# report's rarer flags and keys, against perf.
. "$TESTS/like-perf.sh"

HOT=(-i "$FIXTURES/hot-amd64.data" --kallsyms kallsyms)
SCHED=(-i "$FIXTURES/sched-amd64.data" --kallsyms /dev/null --no-children -g none)

prepare() {
	need_perf_from 6.12
	gzip -dc "$FIXTURES/hot-amd64.kallsyms.gz" >kallsyms
	mkdir -p empty
}

# The lines in one order, since rows that cost the same may come in any.
comparable() {
	grep -Ev '^#( \(.*| Chains cut.*| Percentages are of.*)?$' | sed -E "${EDIT:-}" | sort
}

# same_lines OPTION...: for each line of further options on stdin. EDIT is sed's, for both.
same_lines() {
	local -a more

	while read -ra more; do
		"$PERF" report -f --stdio --symfs empty "$@" "${more[@]}" </dev/null | comparable >theirs
		perf-bpf report --stdio --symfs empty "$@" "${more[@]}" </dev/null | comparable >ours
		assert_grep '^[^#]' theirs
		diff theirs ours >differences || fail "with $* ${more[*]}:"$'\n'"$(head -n 20 differences)"
	done
}

# rows FILTER OPTION...
rows() {
	need jq
	perf-bpf report --format json "${@:2}" | jq -c ".events[0].rows | $1"
}

test_flags_are_ours_or_refused() {
	check_flags report
}

test_filters_and_columns_are_perfs() {
	prepare
	same_lines "${HOT[@]}" --no-children -g none <<-END
		-U
		--symbol-filter map
		-c swapper --percentage relative
		-c swapper --percentage absolute --skip-empty
		-s comm --show-cpu-utilization
		--children --showcpuutilization -n
		-F overhead_sys,overhead_us,overhead_guest_sys,overhead_guest_us,comm
		-w 10,4,6,12
		-n -w 5,6,0,30
		-s time,overhead,sym
		-s time --time-quantum 10ms --ns
		-s comm -p ^bpf_prog
		-s comm -p ^bpf_prog -x
		-s comm -p ^bpf_prog --children
		-s symoff -U -q
		-s socket,comm
		-s addr
		--stdio-color always
	END
	same_lines "${HOT[@]}" <<-END
		-U -g graph,2
		--no-children --ignore-callees ^bpf_prog -g graph,2
	END
	EDIT='s/ +$//' same_lines "${HOT[@]}" --no-children -g none -q -s dso_size,dso <<<'-d libc.so.6,bpfload'
	EDIT='s/ +(- +-|IPC .*|\.{20})? *$//' same_lines "${HOT[@]}" --no-children -g none -q <<<'-s symbol_size,sym -U'
}

test_rows_by_time_are_in_order() {
	prepare
	assert_eq "$(rows 'map(.time) | [. == sort, (map(. / 1e9 | . == floor) | all), length > 1]' "${HOT[@]}" \
		--no-children -s time,overhead --time-quantum 1s)" '[true,true,true]'
}

# Named code is otherwise merged, wherever each process had it.
test_each_process_has_its_own_addresses() {
	need cc
	prepare
	echo 'int main(void) { for (volatile int i = 0; i < 20000000; i++); }' >spin.c
	cc -fPIE -pie spin.c -o spin
	"$PERF" record -q -N -e cpu-clock:u sh -c './spin; ./spin' || skip "perf cannot record"
	assert_eq "$(rows 'map(.addr) | sort | .[]' -s addr -c spin | tr -d '"')" \
		"$("$PERF" script -c spin -F ip | awk '{ print "0x" $1 }' | LC_ALL=C sort -u)"
}

test_source_files_and_paths_are_shown() {
	prepare
	assert_eq "$(rows 'map(.srcfile)' "${HOT[@]}" --symfs empty --no-children -s srcfile)" '[null,"hot.bpf.c"]'
	perf-bpf report "${HOT[@]}" --symfs empty --no-children -g none -v >out 2>err
	assert_grep "0x$(awk '$3 == "htab_map_update_elem" { print $1 }' kallsyms) \[k\] htab_map_update_elem$" out
	assert_grep ' /usr/lib/x86_64-linux-gnu/libc\.so\.6 ' out

	mkdir src
	echo 'int main(void) { for (volatile int i = 0; i < 50000000; i++); }' >src/spin.c
	cc -g src/spin.c -o spin
	"$PERF" record -q -N -e cpu-clock:u ./spin || skip "perf cannot record"
	assert_eq "$(rows '.[0] | [.srcfile, .srcline]' -s srcfile,srcline)" '["spin.c","spin.c:1"]'
	assert_eq "$(rows '.[0].srcline' -s srcline --full-source-path)" "\"$PWD/src/spin.c:1\""
}

test_the_hierarchy_is_perfs() {
	prepare
	same_lines "${HOT[@]}" -H -g none <<-END
		-n
		--percent-limit 3
		-s {comm,dso},sym
		-s pid,sym -t :
		-s sym
	END
	# The order of the lines is what nests them.
	diff <("$PERF" report -f --stdio "${HOT[@]}" -H -g none -q --percent-limit 1) \
		<(perf-bpf report "${HOT[@]}" -H -g none -q --percent-limit 1)
}

test_the_hierarchy_has_sums_and_graphs() {
	prepare
	assert_eq "$(rows 'map(select(.level == 0) | [.comm, .dso, .samples])' "${HOT[@]}" -H)" \
		"$(rows 'map([.comm, null, .samples])' "${HOT[@]}" --no-children -s comm)"
	assert_eq "$(rows 'map(select(.graph) | del(.level)) | sort' "${HOT[@]}" -H -g)" \
		"$(rows 'map(select(.graph)) | sort' "${HOT[@]}" --no-children -g caller)"
	assert_grep '^cpu-clock,1,[0-9.,]+,bpfload,\[kernel.kallsyms\],$' <(perf-bpf report "${HOT[@]}" -H --format csv)
}

test_fields_of_tracepoints_are_perfs() {
	prepare
	same_lines "${SCHED[@]}" <<-END
		-s next_comm
		-s sched_switch.prev_state,prev_pid
		-s comm,target_cpu
		-s trace_fields
		-s prev_state --raw-trace
	END
	perf-bpf report "${SCHED[@]}" -s trace --raw-trace >out
	assert_grep ' prev_comm=sh prev_pid=[0-9]+ prev_prio=120 prev_state=1 next_comm=' out
}

test_counts_of_threads_and_switches_are_perfs() {
	local counts

	need_root
	prepare
	"$PERF" record -q -N -s -e cpu-clock/period=1000000,name=clock/,page-faults/period=1,name=faults/ sh -c 'ls; ls; true' >/dev/null ||
		skip "perf cannot record"
	same_lines -i perf.data -s dso <<-END
		-T
		--switch-on faults --switch-off clock
		--switch-on faults --switch-off clock --show-on-off-events
	END

	# perf leaves out the ends of these lines.
	assert_eq "$(perf-bpf report -T --pretty raw | sed -n '/PID/,$p' | xargs)" \
		"$("$PERF" report -T --pretty raw | sed -n '/PID/,$p' | xargs)"

	# The kernel may book one thread's faults to another, so only perf knows what to expect.
	counts=$("$PERF" report -T --pretty raw | sed '1,/PID/d' | xargs -n 5 | awk -v OFS=, '{ print $1, $2, $3, $5 }')
	[[ $counts == *,faults,* ]] || fail "perf shows no faults: $counts"
	assert_eq "$(perf-bpf report -T --format csv | sed 1d)" "$counts"
	assert_eq "$(perf-bpf report -T --format json | jq -r '.threads[] | join(",")')" "$counts"
	refuses 'save it to a file' perf-bpf report -i - --switch-off cpu-clock <perf.data
}

test_groups_and_accesses_are_perfs() {
	prepare
	need_corpus
	same_lines -i "$CORPUS/mem-weightstruct-5.17.data" <<<--mem-mode
	diff <("$PERF" report -f --stdio -q -i "$CORPUS/group-4.14.data" -s dso --group-sort-idx 1) \
		<(perf-bpf report -q -i "$CORPUS/group-4.14.data" -s dso --group-sort-idx 1)
}

test_tasks_are_perfs() {
	local file

	prepare
	need_corpus
	for file in "$FIXTURES/hot-amd64.data" "$CORPUS"/{forkexit-3.8,callgraph-3.8,6ev-pipe-3.8,switch-ns-4.14}.data; do
		diff <("$PERF" report -f -i "$file" --tasks) <(perf-bpf report -i "$file" --tasks) || fail "in $file"
	done
	# perf calls every mapping shared.
	EDIT='s/ (r-x)[sp] / \1 /' same_lines -i "$CORPUS/group-4.14.data" <<<--mmaps
}

test_mappings_end_at_an_exec_and_can_be_split() {
	need jq
	perf-bpf report -i "$FIXTURES/hot-amd64.data" --mmaps --format json >out
	assert_eq "$(jq -c '[.mmaps[] | select(.comm == "sleep" and (.path | test("/bin/"))) | [.path, .permissions]]' out)" \
		'[["/usr/bin/sleep","r-xp"]]'

	printf '%s\n' 'comm 1 one' 'mmap 1 1000 3000 0 /wide' 'mmap 1 2000 1000 0 /narrow' | forge perf.data
	assert_eq "$(perf-bpf report --mmaps --format csv | cut -d , -f 5,6,8,10 | xargs)" \
		'start,end,offset,path 0x1000,0x2000,0,/wide 0x2000,0x3000,0,/narrow 0x3000,0x4000,8192,/wide'
	assert_eq "$(perf-bpf report --task --format csv | xargs)" 'pid,tid,ppid,comm 0,0,,swapper 1,1,,one'
	assert_eq "$(perf-bpf report --tasks --pid 1 --format csv | xargs)" 'pid,tid,ppid,comm 1,1,,one'
}

test_branches_are_perfs() {
	local file

	prepare
	need_corpus
	same_lines -i "$CORPUS/arm64-kernel-branch-k5.4.data" --kallsyms /dev/null <<<-b

	# perf prints cycles as a signed number.
	for file in branch-4.14 bpf35-amd-brspec-5.19; do
		EDIT='/(42141|-23395) *$/d; s/ +/ /g' \
			same_lines -i "$CORPUS/$file.data" --kallsyms /dev/null -b -q <<-END
				-s mispredict,in_tx,abort
				-F overhead,sample,symbol_from,symbol_to,cycles
			END
	done
}

forge_branches() {
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 T caller' 'ffffffff81000200 T callee' \
		'ffffffff81000300 T _etext' >kallsyms
	sed 's/@/ffffffff81000/g' <<-END | forge perf.data
		$1
		lbr
		comm 1 test
		mmap ffffffff @000 300 @000 [kernel.kallsyms]_text
		calls 1 10 @220 @210 @220 @210 @220 @210 @108 @200
	END
}

test_branches_have_names_in_either_byte_order() {
	local form

	for form in '' big-endian; do
		forge_branches "$form"
		assert_eq "$(rows 'map([.samples, .symbol_from, .symbol_to, .cycles])' --kallsyms kallsyms -b)" \
			'[[3,"callee","callee",null],[1,"caller","callee",null]]'
		assert_eq "$(rows '.[1] | [.addr_from, .addr_to]' --kallsyms kallsyms -s addr_from,addr_to)" \
			'["caller+0x8","callee+0x0"]'
	done
	assert_eq "$(rows '.[0].graph[0].calls[:4]' --kallsyms kallsyms --branch-history --no-children -g)" \
		'["callee +16","callee +32","callee +0","caller +8"]'
}

test_options_that_cannot_work_say_why() {
	local flat=(-i "$FIXTURES/format-1.data")

	forge_branches ''
	refuses 'no branches.*record with -b' perf-bpf report "${flat[@]}" -b
	refuses 'no branches.*--branch-history' perf-bpf report "${flat[@]}" --branch-history
	refuses 'a branch has no call chain' perf-bpf report -b -s prog
	refuses 'leave out -F' perf-bpf report -H -F sym
	refuses 'add one to --sort' perf-bpf report "${flat[@]}" -H -s overhead
	refuses 'leave out --stats' perf-bpf report --tasks --stat
	refuses 'look at no samples' perf-bpf report --tasks --time 10%
	refuses 'addr_from or addr_to' perf-bpf report -b -s addr
	refuses 'no group has an event 1' perf-bpf report --group-sort-idx 1
	refuses 'is malformed' perf-bpf report -p '('
	refuses 'no tracepoints' perf-bpf report -s trace_fields
	refuses "no event 'nope'" perf-bpf report --switch-on nope
	refuses 'bad value' perf-bpf report --time-quantum 0ms
	refuses 'bad value' perf-bpf report -w 1,x
	refuses 'does not support --no-skip-empty' perf-bpf report --no-skip-empty
}
