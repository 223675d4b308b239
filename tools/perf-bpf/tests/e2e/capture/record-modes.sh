# SPDX-License-Identifier: GPL-2.0-only
# record, beyond one file of all samples: pauses, snapshots, folders, and the records beside samples.
# Most tests count system calls that they make themselves, so the right numbers are exact.
. "$TESTS/recording.sh"

MARK=syscalls:sys_enter_umask

# marks FIRST LAST: a system call in this shell for each number, which is its argument.
marks() {
	local -i i

	for ((i = $1; i <= $2; i++)); do
		umask "$(printf %o $i)"
	done
	umask 22
}

# As start_recorder, but it follows this shell, takes commands, and saves time by leaving out BPF.
start_marking() {
	need_root
	[ -p ctl ] || mkfifo ctl ack
	exec 3<>ctl 4<>ack
	start recorder perf-bpf record -B --no-bpf-event -e "$MARK" --filter 'mask >= 100' \
		--control fifo:ctl,ack -i -t "$BASHPID" "$@"
	RECORDER=$PID
	send ping
}

send() {
	echo "$*" >&3
	read -r -d '' -t 60 -u 4 || fail "no answer to $*: $(cat recorder.out)"
	assert_eq "$REPLY" $'ack\n'
}

finish() {
	send stop
	wait "$RECORDER"
}

# marks_in FILE: by $READER or by us. Bash sets each mask more than once.
marks_in() {
	"${READER:-perf-bpf}" script -i "$1" -F trace | grep -o '0x[0-9a-f]*' | uniq | xargs -r printf '%d\n' | xargs
}

assert_marks() {
	local reader

	need_perf
	for reader in perf-bpf "${PERFS[@]}"; do
		assert_eq "$(READER=$reader marks_in "$1")" "$2" "marks that $reader finds in $1"
	done
}

# stat_of TYPE FILE: how many such records it has, by perf's count.
stat_of() {
	"${PERFS[-1]}" report --stats -i "$2" | awk -v type="$1" '$1 == type && !n { n = $3 } END { print n + 0 }'
}

assert_marks_after_kill() {
	assert_marks perf.data "$1" 2>err
	assert_grep 'cut short' err
}

test_control_turns_events_on_and_off() {
	start_marking -D -1
	marks 100 101
	send enable
	marks 102 103
	send disable "$MARK"
	marks 104 105
	send enable nothing
	send dance
	send evlist -F
	send enable "$MARK"
	marks 106 106
	finish
	assert_marks perf.data "102 103 106"
	assert_grep "cannot enable 'nothing'" recorder.out
	assert_grep "'dance' does nothing" recorder.out
	assert_grep "^$MARK: sample_period=1$" recorder.out
}

test_control_by_descriptors_that_end() {
	need_root
	printf 'disable\nping' | perf-bpf record -q -B --control fd:0,3 --duration 0.2 -e dummy -a 3>acks
	printf 'ack\n\0ack\n\0' | cmp - acks
}

test_delay_leaves_out_the_start_but_not_its_mappings() {
	need_root
	need_perf
	perf-bpf record -q -B -D 600000 -e "$MARK" -- sh -c 'umask 77'
	assert_eq "$(samples perf.data)" 0
	assert_between "$(stat_of MMAP2 perf.data)" 2 100

	# The last range ends the recording, and the command with it.
	perf-bpf record -B -D 0-10,20-30 -- sleep 600 2>err
	assert_eq "$(grep -o 'Events .*' err | xargs)" "Events disabled Events enabled Events disabled"
}

test_a_pause_does_not_count_as_time_sampled() {
	need_root
	need jq
	mkfifo ctl ack
	perf-bpf record -q -N -a -D -1 --control fifo:ctl,ack -- \
		sh -c 'sleep 1; date +%s.%N; echo enable >ctl; head -c 5 ack >/dev/null; sleep 0.05
			echo disable >ctl; head -c 5 ack >/dev/null; date +%s.%N' >dates
	assert_between "$(perf-bpf progs -i perf.data --all --format json | jq .seconds)" 0.05 \
		"$(awk 'NR == 1 { from = $1 } END { print $1 - from + 0.01 }' dates)"
}

test_overwrite_keeps_the_latest_of_each_snapshot() {
	local files kept

	start_marking --overwrite --per-thread -m 1 --switch-output
	marks 100 102
	send snapshot
	marks 103 104
	kill -USR2 "$RECORDER"
	await has_files 2
	marks 105 500
	finish

	files=(perf.data.2*)
	assert_marks "${files[0]}" "100 101 102"
	assert_marks "${files[1]}" "103 104"
	kept=$(marks_in "${files[2]}")
	[ "$(getconf PAGESIZE)" -gt 4096 ] || assert_between "${kept%% *}" 400 490 "the oldest that fitted"
	assert_marks "${files[2]}" "$(seq "${kept%% *}" 500 | xargs)"
}

test_a_snapshot_starts_at_the_same_time_on_all_cpus() {
	local kept

	[ "$(nproc)" -gt 1 ] && [ "$(getconf PAGESIZE)" = 4096 ] || skip "it needs two CPUs and small pages"
	start_marking --overwrite -m 1
	taskset -pc 0 "$BASHPID" >/dev/null
	marks 100 101
	taskset -pc 1 "$BASHPID" >/dev/null
	marks 102 495
	taskset -pc 0 "$BASHPID" >/dev/null
	marks 496 500
	finish

	kept=$(marks_in perf.data)
	assert_between "${kept%% *}" 400 490 "the oldest"
	assert_marks perf.data "$(seq "${kept%% *}" 500 | xargs)"
}

# The recorder was killed after a write, and before it could count that in the header.
test_records_in_place_of_the_table_of_features_are_no_damage() {
	local end

	start_marking
	marks 100 105
	await ends_with 105
	end_recorder_by KILL || true
	end=$(($(od -An -tu8 -j40 -N16 perf.data | xargs | tr ' ' +)))
	head -c 64 /dev/zero | tr '\0' x | dd of=perf.data bs=1 seek=$end status=none
	perf-bpf script >out 2>err
	assert_grep 'cut short' err
	assert_eq "$(marks_in perf.data)" "100 101 102 103 104 105"
}

has_files() {
	[ "$(echo perf.data.2* | wc -w)" = "$1" ] && [ "$(echo perf.data.2*)" != 'perf.data.2*' ]
}

test_overwrite_is_whole_after_a_kill_and_by_event() {
	start_marking --overwrite
	marks 100 101
	send snapshot
	marks 102 103
	end_recorder_by KILL || true
	assert_marks_after_kill "100 101"

	start_marking --overwrite --switch-output-event syscalls:sys_enter_chdir
	marks 104 105
	cd .
	await has_files 1
	assert_marks perf.data.2* "104 105"
	finish
}

# perf loses them, since its records of mappings are overwritten with the samples.
test_overwrite_keeps_the_names_of_a_command_that_ended() {
	need_root
	perf-bpf record -q -N --overwrite -m 1 -e cpu-clock:u -- awk 'BEGIN { while (i < 3000000) i++ }'
	assert_between "$(count_of 'awk|libc' perf.data dso)" 5 "$(samples perf.data)"
	assert_eq "$(count_of unknown perf.data dso)" 0
}

test_overwrite_does_not_fill_the_disk() {
	local before

	start_marking --overwrite --per-thread -m 1
	before=$(stat -c %i perf.data)
	marks 100 101
	await renames_replace "$before"
	finish
	assert_marks perf.data "100 101"
	assert_between "$(stat -c %s perf.data)" 1 5000000
}

# Each new name of this shell is a record.
renames_replace() {
	local -i i

	for ((i = 0; i < 20000; i++)); do
		echo -n fifteen-letters
	done >/proc/self/comm
	[ "$(stat -c %i perf.data)" != "$1" ]
}

# Calls marks on each CPU in turn.
marks_everywhere() {
	local -i cpu mark=100

	for cpu in 0 "$(($(nproc) - 1))" 0; do
		taskset -pc "$cpu" "$BASHPID" >/dev/null
		marks $mark $((mark + 1))
		mark+=2
	done
}

test_threads_write_a_folder_that_is_read_in_order() {
	start_marking --threads -z
	marks_everywhere
	finish
	assert_marks perf.data "100 101 102 103 104 105"
	assert_eq "$(find perf.data -name 'data.*' | wc -l)" $(($(getconf _NPROCESSORS_ONLN) + 1))
	assert_eq "$(stat -c %a perf.data perf.data/data.1 | xargs)" "700 600"
	assert_grep "recorded $(samples perf.data) samples" recorder.out

	truncate -s -3 perf.data/data.1
	perf-bpf report --stats 2>err >/dev/null
	assert_grep 'cut short' err
}

test_a_folder_is_whole_after_a_kill() {
	start_marking --threads=package -z
	marks_everywhere
	await ends_with 105
	end_recorder_by KILL || true
	assert_marks_after_kill "100 101 102 103 104 105"

	need_perf
	start_recorder perf --threads -z -B --no-bpf-event -e page-faults -c 1
	await has_samples_in . perf.data
	end_recorder_by KILL || true
	assert_eq "$(stat_of SAMPLE perf.data)" "$(samples perf.data)"
}

ends_with() {
	[[ $(marks_in perf.data) == *" $1" ]]
}

test_threads_name_bpf_programs() {
	need_root
	need_perf
	perf-bpf record -q -N --threads=core -F "$RATE" -- "$WORKLOAD" 0.2
	assert_perfs_agree perf.data
	assert_grep "$HEAVY" ours
}

test_threads_report_a_full_disk_and_lost_records() {
	need_root
	mkdir small
	refuses 'cannot write .*No space left' unshare --mount sh -c 'mount -t tmpfs -o size=256K none small &&
		exec perf-bpf record -q -B --no-bpf-event --no-notes --threads -o small/x -e syscalls:sys_enter_write \
			-- dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none'

	start_marking --threads -m 1
	freeze "$RECORDER"
	marks 100 500
	marks 100 500
	marks 100 500
	kill -CONT "$RECORDER"
	finish
	assert_grep 'lost [0-9]+ records' recorder.out
}

test_we_read_perfs_folders() {
	need_root
	need_perf_from 6.1
	"$PERF" record -q -B -N --no-bpf-event --threads -e page-faults -c 1 -- sh -c 'ls; ls & ls; wait' >/dev/null
	"$PERF" script -F tid,time,comm --ns >theirs
	perf-bpf script -F tid,time,comm --ns >ours

	# Samples of two CPUs may have the same time, and then come in either order.
	diff <(sort ours) <(sort theirs)
	diff <(awk '{ print $NF }' ours) <(awk '{ print $NF }' theirs)
	assert_between "$(wc -l <theirs)" 100 100000
}

test_only_a_recordings_folder_is_replaced() {
	local quick=(perf-bpf record -q -B --no-bpf-event --no-notes)

	need_root
	"${quick[@]}" --threads true
	"${quick[@]}" --threads -o perf.data/ true
	touch unrunnable
	refuses 'cannot run' "${quick[@]}" --threads ./unrunnable
	[ -f perf.data/data.1 ] && [ -f perf.data.old/data.1 ] || fail "a failed start lost a recording"
	"${quick[@]}" true
	"${quick[@]}" true
	assert_eq "$(find . -mindepth 1 -name '*perf*' -printf %y)" ff

	"${quick[@]}" --threads -o mine true
	touch mine/notes
	refuses 'Is a directory' "${quick[@]}" --threads -o mine true
	mkdir empty
	refuses 'no recording in it' perf-bpf report -i empty
}

test_records_beside_the_samples() {
	need_root
	need_perf
	perf-bpf record -q -N -n -s -k mono --switch-events --namespaces --buildid-mmap -- \
		sh -c 'sleep 0.01; unshare --uts true; true'
	assert_eq "$(samples perf.data)" 0
	assert_between "$(stat_of SWITCH perf.data)" 2 100000
	assert_between "$(stat_of READ perf.data)" 2 100000
	assert_between "$(stat_of NAMESPACES perf.data)" 1 10
	"${PERFS[-1]}" report --header-only >header
	assert_grep 'clockid: monotonic' header
	assert_grep 'reference time' header
	"${PERFS[-1]}" script --show-mmap-events >mappings
	assert_grep "<$(readelf -n /bin/sh | sed -n 's/.*Build ID: //p')>" mappings
}

test_clock_is_that_of_samples_and_of_loads() {
	local before=$EPOCHSECONDS

	need_root
	perf-bpf record -q -B -k real -e cpu-clock -- "$WORKLOAD" 0.05
	perf-bpf script -F time --show-bpf-events | grep -Eo '^ *[1-9][0-9]*\.' | tr -d ' .' | sort -n >seconds
	assert_between "$(head -n 1 seconds)" "$before" "$EPOCHSECONDS"
	assert_between "$(count_of "$HEAVY" perf.data)" 1 100000
}

test_synth_chooses_what_is_told_of_the_past() {
	local quick=(perf-bpf record -q -B --no-bpf-event --no-notes -p "$BASHPID")

	need_root
	need_perf
	"${quick[@]}" -i --synth=no true
	assert_eq "$(stat_of COMM perf.data) $(stat_of MMAP2 perf.data) $(stat_of CGROUP perf.data)" "0 0 0"
	"${quick[@]}" -i --synth=task --namespaces --tail-synthesize true
	assert_eq "$(stat_of COMM perf.data) $(stat_of MMAP2 perf.data)" "2 0"
	"${PERFS[-1]}" script --show-namespace-events >namespaces
	assert_grep "uts: [0-9]+/$(printf %#x "$(stat -L -c %i /proc/self/ns/uts)")" namespaces
}

test_uid_follows_only_that_user() {
	local uid=$((3000000 + BASHPID)) busy

	need_root
	refuses "user $uid has no process" perf-bpf record -u $uid
	start busy setpriv --reuid $uid sh -c 'echo running; while :; do :; done'
	await grep -q running busy.out
	busy=$PID
	start_recorder perf -B -u $uid --all-user
	await has_samples_in . perf.data 20
	stop_recorder
	assert_eq "$(perf-bpf script -G -F pid | sort -u | xargs)" "$busy"
	assert_eq "$(count_of '\[k\]' perf.data)" 0
}

test_filters_keep_what_they_say() {
	need_root
	perf-bpf record -q -B --no-bpf-event -d -e page-faults/period=1/ \
		--filter 'addr & 0x1000, addr & 0x2000 || addr < 0' -e minor-faults/period=1/ -- true
	perf-bpf script -G -F event,addr >faults
	assert_eq "$(awk '/page-faults/ { print $2 }' faults)" \
		"$(awk '/minor-faults/ && $2 ~ /[37bf]...$/ { print $2 }' faults)"
	assert_grep page-faults faults

	# The recorder polls for the command, and writes its answer.
	echo stop | perf-bpf record -q -B -a -e syscalls:sys_enter_poll,syscalls:sys_enter_ppoll --exclude-perf \
		-e syscalls:sys_enter_write --control fd:0,3 3>acks &
	wait $!
	perf-bpf script -G -F pid,event | awk -v pid=$! '$1 == pid { print $2 }' | sort -u >own
	assert_eq "$(cat own)" syscalls:sys_enter_write:
}

test_a_breakpoint_counts_each_write() {
	need_root
	need cc
	[ -d /sys/bus/event_source/devices/breakpoint ] || skip "this machine has no breakpoints"
	echo 'volatile long word; int main(void) { for (int i = 0; i < 7; i++) word = i; }' |
		cc -no-pie -x c -o writer -
	perf-bpf record -q -B -e "mem:0x$(nm writer | awk '$3 == "word" { print $1 }')/8:w:u" ./writer
	assert_eq "$(count_of main perf.data)" 7
}

test_names_and_copies() {
	need_root
	perf-bpf record -q --dry-run --overwrite -- touch ran
	assert_eq "$(echo ran* perf.*)" "ran* perf.*" "files made"

	export PERF_BUILDID_DIR=$PWD/cache
	perf-bpf record -q -n --buildid-all --timestamp-filename -r 1 -- sleep 0.01
	assert_grep '^perf\.data\.[0-9]{16}$' <(echo perf.data*)
	assert_grep "/sleep/" <(find cache -name elf)
}

test_bad_modes_get_one_line() {
	touch plain
	refuses "bad value '20-10' for -D" perf-bpf record -D 20-10
	refuses "bad value 'ctl' for --control" perf-bpf record --control ctl
	refuses "descriptor 77 of --control is not open" perf-bpf record --control fd:77
	refuses "plain is no FIFO" perf-bpf record --control fifo:plain
	refuses "cannot find user 'no one'" perf-bpf record -u 'no one'
	refuses "-u does not go with" perf-bpf record -u 0 -a
	refuses "leave nothing" perf-bpf record --all-user --all-kernel
	refuses "bad value 'sundial' for -k" perf-bpf record -k sundial
	refuses "bad value 'some' for -j" perf-bpf record -j some
	refuses "choose the branches once" perf-bpf record -b -j any_call
	refuses "'zz' is no register" perf-bpf record -Izz
	refuses "always recorded" perf-bpf record --no-timestamp
	refuses "allows only" perf-bpf record --strict-freq -F 2000000000
	refuses "needs PERF_SAMPLE_ADDR; add -d" perf-bpf record -e cs --filter 'addr > 0'
	refuses "bad filter" perf-bpf record -e cs --filter 'ip > 0,'
	refuses "does not go with a pipe" perf-bpf record --threads -o -
	refuses "does not go with --overwrite" perf-bpf record --threads -e cs/overwrite/
	refuses "cut whole CPUs" perf-bpf record --overwrite --max-size 1G
	refuses "leave out --run-stats or --overwrite" perf-bpf record --run-stats --overwrite
}
