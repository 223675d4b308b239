# SPDX-License-Identifier: GPL-2.0-only
# sched latency and sched timehist, on recordings that are there already or are made up.

SCHED=$FIXTURES/sched-amd64.data

# latency FILE [OPTION...]: a line for each row, "COMM SWITCHES RUNTIME AVERAGE MAXIMUM", in µs.
latency() {
	perf-bpf sched latency --format json -i "$@" | jq -r '.tasks[] |
		[.comm, .switches, (.runtime_ns, .avg_delay_ns, .max_delay_ns | . / 1000)] | join(" ")'
}

# turns FILE TID [OPTION...]: a line for each of its turns, "WAIT DELAY RUN STATE", in µs.
turns() {
	perf-bpf sched timehist --format json -i "$1" -t "${@:2}" | jq -r '.events[] |
		select(.event == "switch") |
		[(.wait_ns, .delay_ns, .run_ns | if . then . / 1000 else "?" end), .state] | join(" ")'
}

# Task 10 is woken, preempted and blocked; 20 is woken twice as it runs, and moves to CPU 1.
simple_story() {
	scenario "$1" sched "${2:-}" <<-'END'
		0 0 comm 10 alpha
		0 0 comm 20 beta
		1000 0 switch 0 R 20
		1001 1 switch 30 S 0
		1100 0 waking 20 10
		1150 1 waking 0 20
		1400 0 runtime 20 400
		1400 0 switch 20 R 10
		1500 1 waking 0 20
		1600 0 runtime 10 200
		1600 0 switch 10 R 20
		2100 0 runtime 20 500
		2100 0 switch 20 D 10
		2300 1 waking 0 20
		2310 1 migrate 20 0 1
		2340 1 switch 0 R 20
		2400 0 runtime 10 300
		2400 0 switch 10 Z 0
		2440 1 runtime 20 100
		2440 1 switch 20 S 0
	END
}

test_latency_is_perfs() {
	local options

	need_perf_from 6.12
	for options in "" -p "--sort runtime" "-p -s switch,max" "-p -s pid"; do
		# shellcheck disable=SC2086 # they are several words
		diff <("$PERF" sched latency -i "$SCHED" $options) \
			<(perf-bpf sched latency -i "$SCHED" $options)
	done
}

test_latency_has_the_figures_of_perf_6_12() {
	perf-bpf sched -i "$SCHED" lat >out 2>err
	assert_empty err
	assert_eq "$(sed -n '5p;7p;/TOTAL/p' out | tr -s ' ')" \
		" ls:(6) | 1122.397 ms | 310 | avg: 6.297 ms | max: 49.927 ms | max start: 5.813591 s | max end: 5.863518 s
 rcu_preempt:15 | 75.118 ms | 140 | avg: 1.410 ms | max: 21.721 ms | max start: 5.863477 s | max end: 5.885199 s
 TOTAL: | 2020.743 ms | 840 |"
}

# perf forgets a task as it exits, and shows its last turns as those of a new one without a name.
test_timehist_is_perfs() {
	local options

	need_perf_from 6.12
	for options in "" "-w --state" -MVw -n; do
		# shellcheck disable=SC2086 # they are several words
		"$PERF" sched timehist -i "$SCHED" $options >theirs 2>/dev/null
		# shellcheck disable=SC2086
		perf-bpf sched timehist -i "$SCHED" $options >ours
		assert_eq "$(wc -l <ours)" "$(wc -l <theirs)" "rows of '$options'"
		paste -d '\n' theirs ours | awk '
			NR % 2 { theirs = $0; next }
			theirs ~ / :1[23][0-9]/ { forgotten++; next }
			$0 != theirs { print "<" theirs "\n>" $0; exit 1 }
			END { exit forgotten > NR / 2 * 0.15 }'
	done
}

test_summary_is_perfs_for_the_tasks_that_it_keeps() {
	local options

	need_perf_from 6.12
	for options in "-s -M" "-s --state"; do
		# shellcheck disable=SC2086 # they are several words
		"$PERF" sched timehist -i "$SCHED" $options 2>/dev/null |
			grep -Ev ' :1[23][0-9]|switches|run time' | sort >theirs
		# shellcheck disable=SC2086
		perf-bpf sched timehist -i "$SCHED" $options | sort >ours
		assert_grep 'rcu_preempt\[15\] .* 143 ' theirs
		assert_eq "$(comm -23 theirs ours)" "" "lines that only perf has"
	done
}

test_summary_keeps_tasks_that_exit() {
	perf-bpf sched timehist -i "$SCHED" -S --format json >out
	assert_eq "$(jq '[.events[] | select(.event == "switch")] | length' out)" 1075 switches
	assert_eq "$(jq .switches out)" 1075
	assert_eq "$(jq '[.tasks[] | select(.comm == "ls")] | length' out)" 6 "runs of ls"
	assert_eq "$(jq '.run_ns == ([.events[] | select(.tid > 0).run_ns] | add)' out)" true

	# The kernel's own sum, from sched_stat_runtime, is 2020.743 ms.
	assert_between "$(jq .run_ns out)" 2.0e9 2.03e9 "run time"
}

test_fields_come_from_the_files_own_formats() {
	local form

	for form in file pipe big-endian zstd; do
		simple_story story.data $form
		assert_eq "$(latency story.data)" $'alpha 2 500 400 500\nbeta 3 1000 80 200' $form
		assert_eq "$(turns story.data 10)" $'? 300 200 R\n500 500 300 Z' $form
		assert_eq "$(turns story.data 20)" $'? ? 400 R\n200 200 500 D\n240 40 100 S' $form
	done
}

test_made_up_story_reads_the_same_in_perf() {
	need_perf_from 6.12
	simple_story story.data
	diff <("$PERF" sched latency -i story.data) <(perf-bpf sched latency -i story.data)
}

test_reads_stdin() {
	simple_story story.data
	simple_story story.pipe pipe
	diff <(perf-bpf sched latency -i story.data) <(perf-bpf sched latency < <(cat story.pipe))
	diff <(perf-bpf sched timehist -Sw -i story.data) <(perf-bpf sched timehist -Sw -i - <story.pipe)
}

test_sort_keys() {
	simple_story story.data
	assert_eq "$(latency story.data -s max | cut -d ' ' -f 1 | xargs)" "alpha beta"
	for key in switch runtime pid; do
		assert_eq "$(latency story.data -s $key | cut -d ' ' -f 1 | xargs)" "beta alpha" $key
	done
	refuses "'delay' is not a sort key; use avg" perf-bpf sched latency -i story.data -s delay
}

test_cpus_share_out_the_whole() {
	simple_story story.data
	assert_eq "$(latency story.data -C 0)" $'alpha 2 500 400 500\nbeta 2 900 100 200'
	assert_eq "$(latency story.data --cpu 1)" "beta 1 100 40 40"
	assert_eq "$(turns story.data 20 -C 1)" "240 40 100 S"
	diff <(latency "$SCHED" -C 0-1) <(latency "$SCHED")
}

test_time_cuts_turns_but_not_delays() {
	simple_story story.data
	assert_eq "$(turns story.data 20 --time 0.002,0.0024)" $'200 200 100 D\n240 40 60 S'
	assert_eq "$(turns story.data 20 --time ,0.0015)" "? ? 400 R"
	assert_eq "$(perf-bpf sched timehist -i story.data -s --time 0.002,0.0024 --format json |
		jq -c '[.elapsed_ns, .run_ns]')" "[400000,460000]"
	refuses "bad value 'soon' for --time" perf-bpf sched timehist -i story.data --time soon
	refuses "one range" perf-bpf sched timehist -i story.data --time '1,2 3,4'
}

test_summary_splits_waits_by_state() {
	simple_story story.data
	perf-bpf sched timehist -i story.data -s --format csv >out
	assert_eq "$(cat out)" "comm,tid,pid,parent,switches,run_ns,min_run_ns,avg_run_ns,max_run_ns,sleep_ns,iowait_ns,preempt_ns,delay_ns,migrations,stddev_percent
alpha,10,10,,2,500000,200000,250000,300000,0,0,500000,800000,0,20.00
beta,20,20,,3,1000000,100000,333333,500000,0,240000,200000,240000,1,36.06
task30,30,30,,1,0,0,0,0,0,0,0,0,0,0.00"
}

test_csv_has_every_kind_of_row() {
	simple_story story.data
	perf-bpf sched timehist -i story.data -wM --time 0.0023,0.00234 --format csv >out
	assert_eq "$(head -n 4 out)" "time_ns,cpu,event,comm,tid,pid,wait_ns,delay_ns,run_ns,state,target_comm,target_tid,from_cpu,to_cpu,lost,callchain
2300000,1,wakeup,swapper,0,0,,,,,beta,20,,,,
2310000,1,migration,swapper,0,0,,,,,beta,20,0,1,,
2340000,1,switch,swapper,0,0,,,40000,R,beta,20,,,,"

	perf-bpf sched latency -i story.data --format csv >out
	assert_eq "$(head -n 2 out)" "comm,tid,tasks,runtime_ns,switches,avg_delay_ns,max_delay_ns,max_delay_start_ns,max_delay_end_ns
alpha,10,1,500000,2,400000,500000,1600000,2100000"
}

# Task 10 is woken on CPU 0, whose ring then fills. It runs there, sleeps and is woken, all unseen,
# and comes to CPU 1 a second later. Many records pass before the kernel tells of the loss.
lossy_story() {
	{
		cat <<-'END'
			0 0 comm 10 alpha
			100 0 switch 10 S 0
			101 1 switch 20 S 0
			200 0 waking 0 10
			230 0 switch 0 R 10
			300 0 switch 10 S 30
			400 0 runtime 30 100
			500 0 runtime 30 100
			600 0 waking 30 10
			1000600 1 switch 0 R 10
			1000700 1 switch 10 S 20
		END
		seq 1001000 1060000 | awk '{ print $1, 1, "runtime 20 1" } !(NR % 5000) { print 0, 0, "round" }'
		cat
	} | scenario lossy.data sched
}

test_lost_events_make_no_false_delay() {
	lossy_story <<-'END'
		2000000 0 lost 57
		2000000 0 switch 30 S 0
		2000100 0 waking 0 10
		2000150 0 switch 0 R 10
		2000250 0 switch 10 S 0
	END
	assert_eq "$(latency lossy.data 2>err | grep alpha)" "alpha 2 0 40 50"
	assert_grep '57 records were lost' err
	perf-bpf sched latency -i lossy.data >out
	assert_grep 'INFO: 57 events were lost, in 1 gaps; 1 delays .* left out' out

	# Its turn on CPU 1 is whole. That of task 30 on CPU 0 is not.
	assert_eq "$(turns lossy.data 10 | tail -n 3)" $'130 30 70 S\n? ? 100 S\n? 50 100 S'
	assert_eq "$(turns lossy.data 30)" "? ? ? S"
	perf-bpf sched timehist -i lossy.data >out
	assert_grep '^ +2.000000 lost 57 events on cpu 0$' out
}

test_the_same_delay_counts_if_nothing_was_lost() {
	lossy_story <<<'2000000 0 switch 30 S 0'
	assert_eq "$(latency lossy.data | grep alpha)" "alpha 2 0 500015 1000000"
}

test_lost_record_may_be_stamped_after_the_next() {
	lossy_story <<<$'2000001 0 lost 57\n2000000 0 switch 30 S 0'
	assert_eq "$(latency lossy.data | grep alpha)" "alpha 1 0 30 30"
	assert_eq "$(turns lossy.data 30)" "? ? ? S"
}

test_ring_may_stay_full_to_the_end() {
	lossy_story <<<'0 0 lost-total 57'
	assert_eq "$(latency lossy.data | grep alpha)" "alpha 1 0 30 30"
}

# As when only some CPUs are recorded.
test_second_wakeup_means_that_it_ran_unseen() {
	scenario gap.data sched <<-'END'
		100 0 switch 10 S 0
		200 0 waking 0 10
		900 0 waking 0 10
		920 0 switch 0 R 10
	END
	assert_eq "$(latency gap.data)" "task10 1 0 20 20"
}

# A recording of single tasks has their switches out, and a side-band record for each switch in.
test_arrivals_stand_in_for_switches() {
	scenario tasks.data sched <<-'END'
		100 0 switch 10 S 99
		500 0 waking 99 10
		530 0 arrival 10
		600 0 switch 10 R 20
		601 0 arrival 20
		700 0 switch 20 S 99
		800 1 arrival 10
		850 1 switch 10 S 0
	END
	assert_eq "$(latency tasks.data)" $'task10 2 0 115 200\ntask20 1 0 0 0'
	assert_eq "$(turns tasks.data 10)" $'? ? ? S\n430 30 70 R\n200 200 50 S'
}

test_reused_tid_is_another_task() {
	scenario reuse.data sched <<-'END'
		0 0 comm 1 init
		0 0 comm 10 old
		100 0 switch 1 R 10
		200 0 switch 10 X 1
		300 0 fork 1 10
		310 0 waking 1 10
		350 0 switch 1 S 10
		360 0 comm 10 new
		400 0 switch 10 S 0
	END
	assert_eq "$(latency reuse.data -p)" $'init 1 0 100 100\nnew 1 0 40 40\nold 1 0 0 0'
	assert_eq "$(turns reuse.data 10)" $'? ? 100 X\n? 40 50 S'
}

# In a container, the side-band records of its task 10 are about the machine's task 1010.
test_pid_namespace_does_not_mix_tasks_up() {
	scenario inside.data sched <<-'END'
		0 0 namespace 1000
		0 0 comm 10 inside
		100 0 switch 1010 S 10
		150 0 waking 10 1010
		200 0 switch 10 S 1010
		300 0 switch 1010 S 0
	END
	assert_eq "$(latency inside.data)" $'task1010 1 0 50 50\ntask10 1 0 0 0'
	assert_eq "$(turns inside.data 1010)" $'? ? ? S\n100 50 100 S'
}

test_names_stay_text() {
	printf '0 0 comm 10 =\033[2J,"\n1 0 switch 0 R 10\n2 0 waking 10 10\n3 0 switch 10 S 0\n' |
		scenario names.data sched
	{
		perf-bpf sched latency -i names.data
		perf-bpf sched timehist -i names.data -Swn
		perf-bpf sched timehist -i names.data --format csv
	} >out
	assert_no_grep $'\033' out
	assert_grep ",\"'=\?\[2J,\"\"\"," out
	assert_eq "$(latency names.data | cut -d ' ' -f 1)" $'=\033[2J,"'
}

test_impossible_cpu_is_damage() {
	printf '1 0 switch 0 R 10\n2 4000000000 switch 10 S 0\n' | scenario bad.data sched
	refuses 'is damaged' perf-bpf sched latency -i bad.data
}

test_other_recordings_are_told_the_record_command() {
	local command

	forge empty.pipe <<<pipe
	for command in latency timehist; do
		refuses "no sched:sched_switch events; record them with 'perf bpf sched record'" \
			perf-bpf sched $command -i "$FIXTURES/hot-amd64.data"
		assert_empty refused.out
		refuses "'perf bpf sched record'" perf-bpf sched $command -i empty.pipe
	done
	refuses "'perf bpf sched record --run-stats'" perf-bpf sched latency -i "$SCHED" --run-stats

	sed 's/next_pid/next_tid/g' "$SCHED" >renamed.data
	refuses "sched_switch has no field 'next_pid'" perf-bpf sched latency -i renamed.data
	sed 's/\(next_pid;\toffset:56;\tsize:\)4/\12/' "$SCHED" >narrow.data
	refuses 'format of sched:sched_switch is damaged' perf-bpf sched latency -i narrow.data
}

test_bad_command_lines() {
	refuses "sched has no command 'map'" perf-bpf sched map
	refuses 'sched needs a command' perf-bpf sched -i latency
	refuses 'sched timehist does not support -I' perf-bpf sched timehist -I
	refuses 'use -S' perf-bpf sched timehist -s -w
	refuses 'CSV has room for one table' perf-bpf sched timehist -S --format csv
}

test_full_disk_is_an_error() {
	# shellcheck disable=SC2016 # the inner shell expands it
	refuses 'cannot write the output' sh -c 'perf-bpf sched timehist -i "$1" >/dev/full' - "$SCHED"
}

test_manual_has_every_option() {
	assert_documented sched record record
	assert_documented sched latency
	assert_documented sched timehist
}
