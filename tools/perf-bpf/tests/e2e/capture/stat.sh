# SPDX-License-Identifier: GPL-2.0-only
# Ordinary counting, and what sharing and -b do on any kernel. bperf.sh has the rest of those.
. "$TESTS/counting.sh"

# counted OPTION...: into the file "counts".
counted() {
	perf-bpf stat -x, --log-fd 3 "$@" 3>counts
}

# What is left of an output when its digits, and the spaces that they take up, are gone.
shape() {
	sed -E 's/ \[software\]//; s/ *[0-9]+/0/g; s/ +/ /g; s/ $//; s#[KMG]/sec#/sec#' "$@" | grep .
}

test_counts_agree_with_perf() {
	local events=task-clock,context-switches,page-faults
	need_root
	need_perf
	hold busywork -s forks 8
	start_session ours perf-bpf -p "$HELD" -e "$events"
	start_session group perf-bpf -t "$HELD" -e "{$events}"
	start_session alone perf-bpf -p "$HELD" -i -e "$events"
	start_session perf "${PERFS[-1]}" -p "$HELD" -e "$events"
	run_held
	end_sessions ours group alone perf

	assert_agree 1 ours.csv perf.csv task-clock context-switches page-faults
	assert_agree 1 group.csv perf.csv task-clock context-switches page-faults
	assert_between "$(value_of page-faults ours.csv)" 4000 6000
	assert_between "$(value_of page-faults alone.csv)" 0 499 'faults without the children'
}

test_output_has_the_shape_of_perfs() {
	local options
	need_root
	need_perf_from 6.12
	while read -r options; do
		echo "$options"
		# shellcheck disable=SC2086 # they are several
		unshare -m "$PERF" stat -o theirs $options
		# shellcheck disable=SC2086
		perf-bpf stat -o ours $options
		if [[ $options == -j* ]]; then
			diff <(jq -c 'map_values(type)' ours) <(jq -c 'map_values(type)' theirs)
		else
			diff <(shape ours) <(shape theirs)
		fi
	done <<-'END'
		-e task-clock,faults true
		-r 3 -e task-clock true
		-C 0 -A -e cpu-clock,cs sleep 0.01
		-a -I 100 --interval-count 2 -e cpu-clock,cs
		-x; -r 2 -e task-clock,faults true
		-x, -C 0 -A -I 100 --interval-count 1 -e cpu-clock,cs
		-j -r 2 -e task-clock,faults true
		-j -C 0 -A -I 100 --interval-count 1 -e cpu-clock
	END
}

test_default_events_and_where_they_go() {
	need_root
	perf-bpf stat echo hello >out 2>err
	assert_eq "$(cat out)" hello
	assert_grep "^ Performance counter stats for 'echo hello':" err
	assert_grep '^ +[0-9.]+ msec task-clock +# +[0-9.]+ CPUs utilized$' err
	assert_grep '^ +([0-9]+|<not supported>|<not counted>) +(cpu_core/)?branch-misses' err
	assert_grep 'seconds sys$' err

	counted -a -dd true
	assert_grep ',cpu-clock,' counts
	assert_grep 'iTLB-load-misses' counts
}

status_of() {
	"$@" >/dev/null 2>&1 && echo 0 || echo $?
}

test_exit_status_is_the_commands() {
	need_root
	assert_eq "$(status_of perf-bpf stat sh -c 'exit 42')" 42
	assert_eq "$(status_of perf-bpf stat sh -c 'kill -9 $$')" 137
	assert_eq "$(status_of perf-bpf stat -r 2 mkdir once)" 1
	assert_eq "$(status_of perf-bpf stat --timeout 20 sleep 250)" 0
	assert_eq "$(status_of perf-bpf stat --duration 20ms sleep 250)" 0
}

test_a_signal_ends_it_with_the_counts() {
	need_root
	start machine perf-bpf stat -x, -o machine.csv -e cpu-clock
	await test -s machine.csv
	kill -INT "$PID"
	wait "$PID"
	assert_grep ',cpu-clock,' machine.csv

	start_session command perf-bpf -e task-clock
	kill "$PID"
	wait "$PID" || assert_eq $? 143 status
	assert_grep ',task-clock,' command.csv
	[ ! -e "/proc/$(<command.pid)" ] || fail "the command is still running"
}

test_it_ends_with_the_process_that_it_counts() {
	need_root
	hold busywork -s threads 2
	start counting perf-bpf stat -x, -o counts -e faults -p "$HELD"
	await test -s counts
	run_held
	wait "$PID"
	assert_between "$(value_of faults counts)" 1000 1200
}

test_a_task_that_does_not_run_counts_zero() {
	need_root
	hold busywork -s threads 1
	counted -e task-clock,cs -p "$HELD" --timeout 10
	assert_eq "$(cut -d , -f 1 counts | xargs)" '0.00 0'
}

test_rates_for_scripts_have_one_unit() {
	need_root
	perf-bpf stat --format json -e task-clock,faults true >out
	assert_eq "$(jq -r '.counts[1].metric_unit' out)" /sec
	assert_near "$(jq '.counts[1].metric' out)" "$(jq '1000 * .counts[1].value / .counts[0].value' out)" 1 rate
}

test_intervals_add_up() {
	need_root
	perf-bpf stat --format json -I 10 -e faults busywork threads 4 >intervals
	assert_between "$(jq -s 'map(.counts[0].value) | add' intervals)" 2000 2300 faults
	jq -es 'map(.counts[0].time) | length > 1 and . == unique' intervals

	perf-bpf stat --format csv -I 10 --interval-count 3 -e cs >table
	assert_eq "$(cut -d , -f 6 table | xargs)" 'event cs cs cs'
}

test_a_group_is_read_while_children_come_and_go() {
	need_root
	# shellcheck disable=SC2016 # the inner shell expands it
	counted -I 1 -e '{cs,faults,task-clock,sched:sched_process_fork}' \
		sh -c 'for i in $(seq 300); do : & done; wait'
	assert_eq "$(awk -F , '/fork/ { sum += $2 } END { print sum }' counts)" 301 forks
}

# The kernel refuses a member whose leader it has just swapped with a new thread's copy.
test_a_group_opens_on_a_process_that_makes_threads() {
	local try
	need_root
	start churn busywork churn 1000000000
	for try in {1..30}; do
		counted -e '{cs,faults,migrations}' -p "$PID" --timeout 1 || fail "that was try $try"
		assert_eq "$(grep -c '^[0-9]' counts)" 3 counts
	done
}

test_repeats_give_the_mean_and_its_error() {
	need_root
	echo 1 >n
	# shellcheck disable=SC2016 # the inner shell expands it
	perf-bpf stat --format json -r 3 -e faults \
		sh -c 'read -r n <n; echo $((n + 2)) >n; exec busywork threads $n' >out
	assert_eq "$(jq .repeats out)" 3
	assert_between "$(jq '.counts[0].value' out)" 1500 1800 'the mean of 500, 1500 and 2500'
	assert_between "$(jq '.counts[0] | .value * .error_percent / 100' out)" 560 595 'its error'
}

test_tracepoints_and_their_filters() {
	need_root
	counted -e sched:sched_process_fork -e sched:sched_process_exit --filter 'comm == "nobody"' \
		busywork forks 2
	assert_eq "$(cut -d , -f 1,3 counts | xargs)" \
		'4,sched:sched_process_fork 0,sched:sched_process_exit'
}

test_cgroups() {
	need_guest 6.12
	make_cgroups busy idle
	hold busywork -s threads 2
	echo "$HELD" >/sys/fs/cgroup/busy/cgroup.procs
	begin_session each perf-bpf -e faults,faults,faults -G idle,busy
	begin_session all perf-bpf -e cs,faults -G busy
	await_sessions each all
	run_held
	end_sessions each all

	assert_grep '^0,,faults,idle,' each.csv
	assert_grep '^1[01][0-9]{2},,faults,busy,' each.csv
	assert_grep '^[0-9]{4,},,faults,,' each.csv
	assert_grep '^1[01][0-9]{2},,faults,busy,' all.csv
}

test_the_root_cgroup_is_named_in_every_format() {
	need_root
	counted -e cs -G / true 2>said || skip "$(cat said)"
	assert_grep '^[0-9]+,,cs,/,' counts
	perf-bpf stat -e cs --for-each-cgroup / true 2>text
	assert_grep '^ +[0-9]+ +cs +/$' text
	assert_eq "$(perf-bpf stat -j -e cs -G / true 2>&1 | jq -r .cgroup)" /
}

test_repeating_for_ever_prints_every_run() {
	need_root
	start counting perf-bpf stat -x, -r 0 -e cs true
	await awk 'END { exit NR < 3 }' counting.out
	kill -INT "$PID"
	wait "$PID" || assert_eq $? 143 "the status of a command that was cut short"
	assert_no_grep '^[^0-9]' counting.out
}

test_a_user_counts_user_space() {
	need_guest 6.12
	UNDO="sysctl kernel.perf_event_paranoid=$(</proc/sys/kernel/perf_event_paranoid)"
	sysctl kernel.perf_event_paranoid=2
	with_caps '' perf-bpf stat -x, --bpf-counters -e faults,cs busywork threads 1 2>out
	assert_eq "$(grep -c 'ordinary way: .*takes root or CAP_SYS_ADMIN' out)" 1 notices
	assert_between "$(value_of faults:u out)" 500 700
	refuses 'perf_event_paranoid is above 0' with_caps '' perf-bpf stat -a true
	refuses 'takes CAP_SYS_ADMIN' with_caps '' perf-bpf stat -b 1 true
}

test_an_event_that_the_machine_lacks() {
	need_root
	counted -e '{cs,node-prefetch-misses},faults' true
	grep -q '^<not supported>' counts || skip "this machine has even node-prefetch-misses"
	assert_grep '^<not counted>,,cs,' counts
	assert_between "$(value_of faults counts)" 1 1000
}

test_output_files() {
	need_root
	perf-bpf stat -x, -o out -e cs true
	perf-bpf stat -x '\t' -o out --append -e faults true
	assert_eq "$(grep -c '^# started on ' out)" 2
	assert_grep $'^[0-9]+\t\tfaults\t' out

	cp out before
	refuses "cannot run 'no-such-command'" perf-bpf stat -o out no-such-command
	refuses 'no process or thread' perf-bpf stat -o out -p 2147483000
	cmp out before
	refuses 'cannot write nowhere/out: No such file' perf-bpf stat -o nowhere/out touch ran
	[ ! -e ran ] || fail "the command ran for nothing"
	refuses 'cannot write the counts to /dev/full: No space' perf-bpf stat -j -o /dev/full true
}

test_names_stay_text() {
	need_root
	perf-bpf stat -e $'cs/name=a\e[2Jb/' true $'\e[2J' 2>text
	assert_no_grep $'\e' text
	perf-bpf stat -j -e $'cs/name=a"\eb/' true 2>lines
	assert_eq "$(jq -r .event lines)" $'a"\eb'
}

test_bad_usage() {
	local message options
	while IFS='|' read -r message options; do
		# shellcheck disable=SC2086 # they are several
		refuses "$message" perf-bpf stat $options
	done <<-'END'
		choose one|-x, -j true
		choose one|-o out --log-fd 1 true
		is not open|--log-fd 99 true
		add -I|--interval-count 1 true
		-r and -I|-r 2 -I 100 true
		runs that end|-r 2
		do not go with -C|-p 1 -C 0
		-A is for whole CPUs|-A true
		leave out -p|-b 1 -p 1
		counters of its own|-b 1 -e cs:b
		more cgroups than there are events|-e cs -G , true
		--for-each-cgroup|-G a --for-each-cgroup b
		'0'|-I 0
		does not support --topdown|--topdown true
		bad event|-e nonsense true
	END
}

test_what_cannot_be_shared_is_counted_with_a_notice() {
	need_root
	counted -e '{cs,faults}:b' -e sched:sched_process_fork:b --filter 'child_pid > 0' -r 2 \
		busywork forks 1 2>said
	assert_grep '^perf-bpf: warning: counting cs the ordinary way: it leads a group$' said
	assert_grep 'counting sched:sched_process_fork.* the ordinary way: it has a filter$' said
	assert_eq "$(wc -l <said)" 2 notices
	assert_between "$(value_of faults counts)" 500 800
	assert_grep '^2,,sched:sched_process_fork' counts
}

test_without_bpffs_it_counts_the_ordinary_way() {
	own_mounts
	counted --bpf-counters -e cs,faults busywork threads 1 2>said
	assert_grep "ordinary way: no bpffs is mounted; run 'mount -t bpf" said
	assert_eq "$(wc -l <said)" 1 notices
	assert_between "$(value_of faults counts)" 500 700
}

# Sets FS to a new one, which has a space in its path.
mount_bpffs() {
	FS="$PWD/bpf fs$1"
	mkdir "$FS"
	mount -t bpf bpf "$FS"
}

test_it_shares_or_says_which_step_failed() {
	own_mounts
	mount_bpffs 1
	perf-bpf stat --format json --bpf-counters -e cs,faults busywork threads 1 >out 2>said
	assert_between "$(jq '.counts[1].value' out)" 500 700
	if [ "$(jq -r '.counts[1].source' out)" = shared ]; then
		assert_empty said
	else
		assert_grep 'ordinary way: cannot (load|attach) the (follower \(fexit\)|leader): ' said
		assert_eq "$(wc -l <said)" 1 notices
	fi
}

# perf_with_attr_size SIZE: puts one first on PATH.
perf_with_attr_size() {
	mkdir -p bin
	printf '#!/bin/sh\necho "perf_event_attr:\n  size                             %s" >&2\n' "$1" >bin/perf
	chmod +x bin/perf
	PATH=$PWD/bin:$PATH
}

test_the_map_is_found_and_its_key_size_adopted() {
	own_mounts
	mount_bpffs 1
	refuses '^attr-map: ENOENT: .*bpf fs1/perf_attr_map' attr-map check
	perf_with_attr_size 176
	counted --bpf-counters -e cs true
	assert_eq "$(attr-map check "$FS/perf_attr_map")" 176 'key size'

	rm "$FS/perf_attr_map"
	perf_with_attr_size nonsense
	counted --bpf-counters -e cs true
	assert_eq "$(attr-map check)" 136 'key size'

	rm "$FS/perf_attr_map"
	mount_bpffs 2
	need bpftool
	bpftool map create "$FS/perf_attr_map" type hash key 120 value 8 entries 16 name theirs
	counted --bpf-counters -e cs true 2>said
	assert_no_grep attr_map said
	assert_eq "$(ls "bpf fs1"/perf_attr_map 2>/dev/null || true)" '' 'a second map'
	assert_eq "$(attr-map check)" 120 'key size'
}

keys_of() {
	bpftool -j map dump pinned "$1" | jq -r '.[].key | join("")'
}

# perf writes its key before it loads anything, so this holds even where neither of us can share.
test_our_keys_are_perfs() {
	local event
	own_mounts
	need bpftool
	need_sharing_perf
	mount_bpffs 1
	mount -t tracefs tracefs /sys/kernel/tracing || true
	PATH=${PERF%/*}:$PATH
	for event in task-clock faults:u faults:k cs:b sched:sched_switch; do
		rm -f "$FS"/{ours,theirs}
		"$PERF" stat --bpf-counters --bpf-attr-map "$FS/theirs" -a -e "$event" true || true
		counted --bpf-counters --bpf-attr-map "$FS/ours" -a -e "$event" true 2>said
		! grep -q 'load the leader' said || skip "this kernel cannot run a leader"
		keys_of "$FS/ours" >ours
		assert_grep "^$(keys_of "$FS/theirs")$" ours
	done
}

test_an_unusable_map_is_an_error() {
	own_mounts
	need bpftool
	mount_bpffs 1
	bpftool map create "$FS/values" type hash key 136 value 4 entries 16 name values
	bpftool map create "$FS/array" type array key 4 value 8 entries 16 name array
	bpftool prog loadall "$BUILD/tests/tools/slow-prog.bpf.o" "$FS/progs"
	touch plain

	refused_map() {
		refuses "$1" perf-bpf stat --bpf-counters --bpf-attr-map "$2" -e cs touch ran
	}
	refused_map 'not a compatible attr map: its keys have 136 bytes and its values 4' "$FS/values"
	refused_map 'not a compatible attr map: it is not a hash map' "$FS/array"
	refused_map 'not a compatible attr map: it is not a hash map' "$FS/progs/never_run"
	refused_map 'not a compatible attr map: it is not a pinned BPF object' plain
	refused_map 'cannot pin the attr map at absent: .* bpffs' absent
	refuses '^attr-map: EPROTO' attr-map check "$FS/values"

	bpftool map create "$FS/good" type hash key 136 value 8 entries 16 name good
	refuses 'timed out after 30 ms waiting for the lock on .*/good' attr-map lock "$FS/good" \
		perf-bpf stat --bpf-counters --bpf-attr-map "$FS/good" --bpf-lock-timeout 30 touch ran
	[ ! -e ran ] || fail "the command ran for nothing"
}

test_programs_are_counted_or_get_run_statistics() {
	local slow idle tag name
	own_mounts
	need bpftool
	mount_bpffs 1
	hold slow-prog 20
	{ read -r slow && read -r idle; } <held.out
	bpftool prog pin id "$slow" "$FS/slow"
	tag=$(bpftool -j prog show id "$slow" | jq -r .tag)

	start_session id perf-bpf -b "$slow,$idle"
	start_session name perf-bpf --prog slow_with_a_long_name
	start_session tag perf-bpf -b "$tag"
	start_session pin perf-bpf -b "$FS/slow" -e cs
	run_held
	end_sessions id name tag pin

	for name in id name tag pin; do
		assert_grep "^20,,runs,.*,$slow,slow_with_a_long_name$" "$name.csv"
	done
	assert_grep "^0,,runs,.*,$idle,never_run$" id.csv
	assert_grep "^[0-9.]+,msec,(run-time|task-clock),.*,[0-9]{5,}\.[0-9]+,ns/run,$slow," id.csv
	if grep -q run-time id.csv; then
		assert_grep "program $slow gets only runs and run time, .*(fentry|fexit|helper)" id.out
		assert_grep '^<not counted>,,cs,' pin.csv
	fi
	assert_eq "$(perf-bpf stat -j --log-fd 1 -b "$FS/slow" true | jq -sc '.[0] | [.["prog-id"], .prog]')" \
		"[$slow,\"slow_with_a_long_name\"]"
	refuses 'at most 64 events' perf-bpf stat -b "$slow" -e "$(printf 'cs,%.0s' {1..64})cs" true
	refuses "no loaded program is 'no_such_program'" perf-bpf stat -b "$slow,no_such_program" true
}

test_every_repeat_has_the_users_limit_on_files() {
	need_root
	prlimit --nofile=200:400 perf-bpf stat -r 3 -o counts -e cs sh -c 'ulimit -Sn' >limits
	assert_eq "$(xargs <limits)" '200 200 200'
}

has_died() {
	[ ! -e "/proc/$1" ]
}

test_the_command_goes_when_the_reader_does() {
	need_root
	# shellcheck disable=SC2016 # the inner shell expands it
	{ perf-bpf stat --format csv -I 1 -e cs sh -c 'echo $$ >pid; exec sleep 300' 2>said || true; } |
		{ head -n 1 && await test -s pid; } >first
	STARTED+=("$(<pid)")
	assert_empty said
	has_died "$(<pid)" || fail "the command is still running"
}

ends_on_hangup() {
	kill -HUP "$1" || true
	has_died "$1"
}

test_a_command_that_will_not_end_can_be_given_up_on() {
	local repeats
	need_root
	for repeats in 1 2; do
		rm -f pid
		# shellcheck disable=SC2016 # the inner shell expands it
		start counting env --ignore-signal=TERM perf-bpf stat -r $repeats --timeout 1 -e cs \
			sh -c 'echo $$ >pid; exec sleep 300'
		await test -s pid
		STARTED+=("$(<pid)")
		await ends_on_hangup "$PID"
		assert_grep ' cs\b' counting.out
	done
}
