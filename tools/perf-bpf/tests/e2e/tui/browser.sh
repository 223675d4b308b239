# SPDX-License-Identifier: GPL-2.0-only
# top, and the browser that it shares with report, as a terminal shows them.
. "$TESTS/zoo.sh"
. "$TESTS/native.sh"

HOT="-i $FIXTURES/hot-amd64.data --kallsyms $FIXTURES/hot-amd64.kallsyms.gz"

terminal() {
	tmux -u -f /dev/null -S "$PWD/socket" "$@"
}

# open_terminal COLUMNS COMMAND: the files pid, status, before and after say how it went.
open_terminal() {
	need tmux
	rm -f pid status before after
	cat >run <<-END
		stty -g >before
		sh -c 'echo \$\$ >pid; exec env LC_ALL=C.UTF-8 $2'
		echo \$? >status
		stty -g >after
		echo ended
		exec sleep 600
	END
	terminal new-session -d -x "$1" -y 24 'sh run'
	at_exit 'terminal kill-server'
}

screen_has() {
	terminal capture-pane -p >screen && LC_ALL=C.UTF-8 grep -Eq -- "$1" screen
}

screen_lacks() {
	! screen_has "$1"
}

expect() {
	eventually screen_has "$1" || fail "no /$1/ on the screen:"$'\n'"$(cat screen)"
}

expect_no() {
	eventually screen_lacks "$1" || fail "/$1/ stays on the screen:"$'\n'"$(cat screen)"
}

press() {
	terminal send-keys "$@"
}

# expect_end STATUS: and the terminal is as it was.
expect_end() {
	expect '^ended'
	assert_eq "$(cat status)" "$1" status
	cmp before after
	assert_eq "$(terminal display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}')" '0 1 0'
	terminal kill-server
	eventually eval '! terminal has-session 2>/dev/null'
}

has_colour() {
	terminal capture-pane -p -e | grep -Eq $'\e\\[([0-9]+;)*[34][0-7][;m]'
}

test_report_unfolds_trees_and_annotates() {
	open_terminal 100 "perf-bpf report $HOT"
	expect '2871 samples of cpu-clock'
	press / classify_ Enter
	expect '^\+ +76\.00% +1\.[0-9]+% .*classify_packets'
	expect_no 'bpf_test_run'

	press Enter
	expect '^- +76\.'
	press e
	expect '[0-9]% bpf_prog_[0-9a-f]+_heavy'
	press c
	expect_no '_heavy'

	press a
	expect 'JIT CODE'
	expect '54\.[0-9]% .* call .*htab_map_update_elem'
	press v v v
	expect 'SOURCE'
	expect '58 +bpf_map_update_elem\(&flows'
	press q Escape
	expect 'bpf_test_run'
	press / bpf_test_run Enter a
	expect 'No code for bpf_test_run: give --vmlinux'

	press p
	expect '69\.8% .*classify.*hot\.bpf\.c:58'
	press Q
	expect_end 0
}

test_report_unfolds_a_hierarchy_level_by_level() {
	open_terminal 100 "perf-bpf report $HOT -H"
	expect 'Overhead +Command / Shared Object / Symbol'
	expect '^\+ +[0-9.]+% +bpfload'
	expect_no 'kernel.kallsyms'
	press Enter
	expect '^  \+ +[0-9.]+% +\[kernel.kallsyms\]'
	expect_no 'htab_map_update_elem'
	press e
	expect '^    \+ +38\.63% +\[k\] htab_map_update_elem'
	press c / native_safe Enter
	expect '9\.79% +swapper'
	expect_no bpfload
	press Q
	expect_end 0
}

test_report_reads_source_files_only_under_source_dir() {
	sed 's|^#pragma nounroll|/* around */|' "$FIXTURES/maps.bpf.c" >maps.bpf.c
	open_terminal 100 "perf-bpf report -i $FIXTURES/maps-old.data"
	expect Children
	press / two_maps Enter a v v v
	expect 'SOURCE'
	expect 'once'
	assert_no_grep around screen
	press Q
	expect_end 0

	open_terminal 100 "perf-bpf report -i $FIXTURES/maps-old.data --source-dir ."
	expect Children
	press / two_maps Enter a v v v
	expect around
}

test_report_opens_on_the_costliest_bpf_row() {
	open_terminal 80 "perf-bpf report $HOT"
	expect Children
	press a
	expect '^ classify_packets_with_a_long_name  \(xdp'
	press Q
	expect_end 0

	open_terminal 80 "perf-bpf report $HOT --no-children --sort sym,overhead"
	expect Overhead
	press a
	expect '^ heavy  \(xdp'
	press Q
	expect_end 0

	open_terminal 80 "perf-bpf report $HOT --no-children -g none --sort helper"
	expect Overhead
	terminal capture-pane -p -e >screen
	assert_grep $'\e\\[([0-9]+;)*7m.*htab_map_update_elem' screen
	press Q
	expect_end 0

	# These rows are not BPF code, although some of their samples are.
	open_terminal 80 "perf-bpf report $HOT --no-children --sort comm"
	expect Overhead
	press Enter
	expect '^- '
	assert_grep '^- ' <(sed -n 3p screen)
}

# On arm64 a call names only a register.
test_enter_follows_a_call_into_its_subprogram() {
	open_terminal 100 "perf-bpf report -i $FIXTURES/hot-arm64.data"
	expect Children
	press / classify_ Enter a Tab Enter
	expect '^ heavy  \(xdp'
}

test_enter_follows_native_calls_and_comes_back() {
	build_libraries -fno-omit-frame-pointer
	forge_calls
	open_terminal 100 'perf-bpf report'
	expect Children
	press / outer Enter a
	expect '75\.0% +[0-9a-f]+: (call|bl) inner'
	cp screen caller
	press Enter
	expect '^ inner  \(native\.so\) .* 3 samples'
	press q
	expect '^ outer '
	diff caller screen

	# Through the PLT, to a function that has no sample.
	for _ in $(seq "$(awk '/: (call|bl) inner/ { from = NR } /imported@plt/ { print NR - from }' screen)"); do
		press Down
	done
	press Enter
	expect '^ imported  \(libimported\.so\.1\.0\) .* 0 samples'

	press q v H Down Enter
	expect '^ inner '
	expect 'SOURCE'
	expect 'return counter \+= value'
}

test_enter_on_a_helper_says_where_its_code_could_come_from() {
	open_terminal 120 "perf-bpf report $HOT"
	expect Children
	press / classify_ Enter a Enter
	expect 'No code for htab_map_update_elem: give --vmlinux'
}

test_keys_move_fold_and_edit_the_filter() {
	open_terminal 100 "perf-bpf report -n $HOT"
	expect Children
	press / bpf_test_runé BSpace
	expect 'Filter: bpf_test_run +Enter keeps'
	press Enter Enter Down Enter
	expect '^    \+ +10\.73% bpf_prog_.*_tail_stage'
	press Down Down a
	expect '^ tail_stage  \(xdp, id 6\)'
	press Left Up Up Enter
	expect '^  \+ +86\.90% bpf_test_run'

	press Escape Home NPage
	expect_no bpf_test_run
	press PPage '>'
	expect '^elf +Samples'
	press '<'
	expect '^- +87\.43% +0\.52% +15 .*bpf_test_run'
}

test_a_recordings_programs_open_down_to_their_code() {
	open_terminal 100 "perf-bpf report $HOT"
	expect Children
	press p End Enter
	expect "This is the kernel's dispatcher"
	press Up a
	expect '^ tail_stage  \(xdp, id 6\)'
	press q Up Enter Tab a End H
	expect '54\.0% +6e: call htab_map_update_elem'
}

test_tab_goes_to_the_next_event() {
	open_terminal 100 "perf-bpf report -i $FIXTURES/sched-amd64.data"
	expect 'samples of sched:sched_switch'
	press Tab
	expect 'samples of sched:sched_stat_runtime'
}

test_an_unknown_terminal_and_a_binary_file_are_refused() {
	open_terminal 200 "TERM=no-such perf-bpf report $HOT"
	expect "cannot draw on a terminal of type 'no-such'"
	expect_end 1
	open_terminal 200 "perf-bpf export --to pprof $HOT"
	expect 'pprof is not for a terminal'
	expect_end 1
}

test_the_browser_says_what_its_table_of_programs_lacks() {
	open_terminal 100 "perf-bpf report $HOT --no-children -g none"
	expect Overhead
	press p
	expect 'no call chains, so TOTAL lacks helpers'
	press Q
	expect_end 0

	open_terminal 100 "perf-bpf report -i $FIXTURES/hot-amd64.data -i $FIXTURES/maps-old.data"
	expect 'and 1 more'
	press p
	expect 'These are of the first recording'
}

test_a_long_path_leaves_room_for_the_rest_of_the_title() {
	local folder
	folder=$(printf 'deep/%.0s' {1..20})
	mkdir -p "$folder"
	cp "$FIXTURES/maps-old.data" "$folder"
	open_terminal 80 "perf-bpf report -i ${folder}maps-old.data -i $FIXTURES/maps-again.data"
	expect '^ % of [0-9]+ samples of cpu-clock in deep/.*….*/maps-old.data and 1 more$'
}

test_report_prints_when_it_is_asked_to_or_has_no_terminal() {
	open_terminal 100 "PERF_PAGER=cat perf-bpf report --stdio -g none --percent-limit 88.1 $HOT"
	expect '^# Samples'
	expect_end 0
	open_terminal 100 "TERM=dumb PERF_PAGER=cat perf-bpf report -g none --percent-limit 88.1 $HOT"
	expect '^# Samples'
	expect_end 0
	# shellcheck disable=SC2086 # it is several words
	refuses 'needs a terminal' perf-bpf report --tui $HOT
}

test_report_browses_a_recording_from_a_pipe() {
	echo "cat $FIXTURES/hot-amd64.data | perf-bpf report -i -" >piped
	open_terminal 80 'sh piped'
	expect 'in standard input'
	press q
	expect_end 0
}

test_no_color_is_honoured() {
	open_terminal 80 "perf-bpf report $HOT"
	expect 'Children'
	has_colour || fail "there is no colour by default"
	press q
	expect_end 0

	open_terminal 80 "NO_COLOR=1 perf-bpf report $HOT"
	expect 'Children'
	! has_colour || fail "there is colour"
}

test_signals_leave_the_terminal_as_it_was() {
	local signal
	for signal in INT:0 TERM:143 HUP:129 QUIT:131 ABRT:134; do
		ulimit -c 0
		open_terminal 80 "perf-bpf report $HOT"
		expect 'Children'
		kill -s "${signal%:*}" "$(cat pid)"
		expect_end "${signal#*:}"
	done
}

test_a_name_cannot_steer_the_terminal() {
	sed 's/bpf_test_run$/x\x1b]2;owned\x07\x1b[2Jx/' <(zcat "$FIXTURES/hot-amd64.kallsyms.gz") >kallsyms
	open_terminal 120 "perf-bpf report -i $FIXTURES/hot-amd64.data --kallsyms kallsyms"
	expect 'x\?]2;owned\?\?\[2Jx'
	[ "$(terminal display -p '#{pane_title}')" != owned ] || fail "the title was set"
}

test_top_opens_down_to_instructions() {
	start_zoo two_maps:run
	open_terminal 80 "perf-bpf top -d 0.2 --prog ${ID[two_maps]}"
	expect "% [▁▂▃▄▅▆▇ ]{5,}[▁▂▃▄▅▆▇]{2} .*${ID[two_maps]} +two_maps .*zoo\.bpf\.c:[0-9]+"
	expect "held by zoo \(pid $PID\)"
	press Enter
	expect '% .* wide +id [0-9]+, hash'
	press Enter
	expect 'SOURCE'
	expect '└ .*lookup_elem.*\(map wide\)'
	press Enter
	expect 'JIT CODE'
	expect '% .*(call|bl|brasl) .*\(map wide\)'
	press '?'
	expect 'go to the next hottest place'
	press q q q q
	expect 'ATTACHED TO'
	kill "$(cat pid)"
	expect_end 143
}

test_top_opens_a_stage() {
	start_loader bpfrun "$BUILD/tests/tools/staged.bpf.o" first_stages 600
	open_terminal 100 'perf-bpf top -d 0.2 --prog first_stages'
	expect ' parse, staged'
	press Enter
	expect '% .* look_up \(inlined\) +staged\.bpf\.c:[0-9]+'
	press Down Enter
	expect 'JIT CODE'
	press Home
	expect 'in (parse|look_up) at staged.* > spin at staged'
}

test_top_keeps_the_time_per_run_at_80_columns() {
	start_zoo two_maps:run on_sched_switch
	open_terminal 80 "perf-bpf top -d 0.2 --prog ${ID[two_maps]},${ID[on_sched_switch]}"
	expect 'tp_btf sched_switch'
	expect 'ns/RUN +ID +PROGRAM +ATTACHED TO +HOTTEST LINE'
	expect " [0-9][0-9.,]* +${ID[two_maps]} +two_maps "
}

test_top_sorts_filters_and_survives_any_size() {
	local size
	start_zoo two_maps:run steady:run on_tc:none
	open_terminal 80 "perf-bpf top -d 0.2 --prog ${ID[two_maps]},${ID[steady]},${ID[on_tc]}"
	expect 'steady'
	press S S
	expect 'Sorted by PROGRAM'
	assert_eq "$(sed -n 3,5p screen | grep -Eo 'on_tc|steady|two_maps' | xargs)" 'on_tc steady two_maps'
	press s S S
	expect 'Sorted by ID'

	press / TWO_ Enter
	expect_no 'steady'
	expect 'two_maps'
	press Escape
	expect 'steady'

	for size in '10 3' '1 1' '40 8' '200 50'; do
		terminal resize-window -x "${size% *}" -y "${size#* }"
		press Down End
		sleep 0.3
	done
	expect 'TOTAL +SELF +HISTORY +RUNS/s +ns/RUN +ID +PROGRAM +TYPE +ATTACHED TO +LOADER +HOTTEST LINE'
	terminal resize-window -x 80 -y 24
	expect_no 'TYPE'
	expect 'ID +PROGRAM +ATTACHED TO .*HOTTEST LINE'
	press q
	expect_end 0
}

test_top_shows_programs_that_come_and_go() {
	need_root
	open_terminal 120 'perf-bpf top -d 0.5'
	expect 'All BPF'
	start_zoo steady:run on_raw_tp
	press / "${ID[steady]}" Enter
	expect "^\+ .*${ID[steady]} +steady .* zoo "
	expect "loaded by zoo \(pid $PID\)"
	stop "$PID"
	expect "^x .*${ID[steady]} +steady .*\(unloaded\)"
}

test_top_shows_idle_programs_on_request() {
	start_zoo on_raw_tp on_tc:none
	open_terminal 120 'perf-bpf top -d 0.2'
	expect 'All BPF'
	press / "${ID[on_tc]}" Enter
	expect 'No program matches'
	press i
	expect "${ID[on_tc]} +on_tc"
	press Enter
	expect "held by +zoo \(pid $PID"
}

test_top_pauses_and_saves_what_it_shows() {
	local perf
	start_zoo two_maps:run on_raw_tp
	open_terminal 100 "perf-bpf top -d 0.2 --prog ${ID[two_maps]}"
	expect '[▁▂▃▄▅▆▇]{3} .*two_maps'
	press p Enter
	expect 'of a CPU over the last'
	expect PAUSED
	cp screen paused
	stop "$PID"
	sleep 1
	expect PAUSED
	cmp screen paused

	press w
	expect 'Saved the last [0-9]+ s as perf.data'
	press Q
	expect_end 0

	perf-bpf progs -i perf.data --all --format json >out
	assert_grep ", $(field out two_maps .total) samples" paused
	assert_attached out on_raw_tp 'raw_tp task_rename'
	perf-bpf annotate --prog "${ID[two_maps]}" >out
	assert_grep 'lookup_elem.*\(map wide\)' out

	need_perf
	for perf in "${PERFS[@]}"; do
		"$perf" report --stdio --no-children -g none >out 2>said
		assert_no_grep 'ailed|rror' said
		assert_grep 'bpf_prog_[0-9a-f]+_two_maps' out
	done
}

test_top_waits_for_a_program_that_is_not_loaded() {
	need_root
	open_terminal 80 'perf-bpf top -d 0.2 --prog no_such_program'
	expect 'No program that --prog names is loaded'
}

test_top_browses_the_symbols_of_a_process() {
	local spinner

	need_root
	need cc
	echo 'void spin(void) { for (;;); } int main(void) { spin(); }' | cc -g -O0 -x c - -o spin
	in_background ./spin
	spinner=$PID
	open_terminal 100 "perf-bpf top -d 0.1 -g --no-children -p $spinner"
	expect '^\+ +[0-9.]+% +spin +\[\.\] spin'
	press Home Enter
	expect 'PAUSED'
	expect '% main'
	press c
	expect_no 'PAUSED'
	press z
	expect 'in the last interval *$'
	press f
	expect 'PAUSED'
	press f Home a
	expect 'jmp|for \(;;\)'
	press q
	expect '\[\.\] spin'
	stop "$spinner"
	expect 'has ended'
	press q
	expect_end 0
}

test_top_says_why_it_cannot_save_and_goes_on() {
	need_root
	open_terminal 120 'perf-bpf top -d 0.2 -o missing/perf.data'
	expect 'All BPF'
	press w
	expect 'cannot write missing/perf.data'
	press '?'
	expect 'pause, or go on'
	press Q
	expect_end 0
}

test_top_prints_a_table_per_interval() {
	start_zoo steady:run
	perf-bpf top --stdio -d 0.2 -n 3 --prog "${ID[steady]}" >out
	assert_eq "$(grep -Ec "^ *\*?[0-9.]+% .* ${ID[steady]} +steady " out)" 3 rows
	assert_eq "$(grep -c '^All BPF' out)" 3 tables

	perf-bpf top -d 0.2 -n 2 --format json >out
	assert_eq "$(field out steady .name | xargs)" 'steady steady'
	assert_eq "$(jq .interval out | xargs)" '1 2'
	perf-bpf top -d 0.1 -n 2 --format csv --prog "${ID[steady]}" >out
	assert_eq "$(awk -F , '{ print $2, $24 }' out | xargs)" 'name interval steady 1 steady 2'
	perf-bpf top -d 0.1 --no-run-stats --format json -n 1 --all >out
	assert_eq "$(field out steady .runs)" null

	refuses 'give -d 0.1 or more' perf-bpf top -d 1ms
	refuses 'w key' perf-bpf top --stdio -o file
}

# Enough come and go to make it start its facts afresh.
test_top_keeps_its_facts_through_much_churn() {
	local top
	start_zoo steady:run on_sched_switch
	in_background perf-bpf top -d 0.1 --format json >out
	top=$PID
	eventually test -s out
	for _ in {1..12}; do
		zoo 0.2 crowd 100 >/dev/null
	done
	sleep 0.5
	stop "$top"
	head -n -1 out | tail -n 1 >last
	assert_eq "$(field last steady .loader)" zoo
	assert_attached last on_sched_switch 'tp_btf sched_switch'
}
