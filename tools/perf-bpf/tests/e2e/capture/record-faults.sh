# SPDX-License-Identifier: GPL-2.0-only
# record, when it is killed, starved of space or left running.
. "$TESTS/recording.sh"

# assert_cut_short FILE: we say so in one line, and each perf finds the samples that we do.
assert_cut_short() {
	local perf

	perf-bpf script -G -F ip --symfs "$PWD" -i "$1" >ours 2>said
	assert_grep 'was cut short' said
	assert_eq "$(wc -l <said)" 1 "lines in '$(cat said)'"
	for perf in "${PERFS[@]}"; do
		"$perf" script -G -F ip -i "$1" >theirs
		assert_eq "$(wc -l <theirs)" "$(wc -l <ours)" "samples that $perf reads"
	done
}

# At this rate no ring ever fills, so only the clock gets samples into the file.
test_sigkill_leaves_samples_and_code() {
	local zstd

	need_root
	need_perf
	for zstd in '' -z; do
		start_recorder perf -a -F 200 -m 16M $zstd
		start_workload
		await perf-bpf annotate --prog "$WORKLOAD_ID" hash_heavy
		await has_samples_in "$HEAVY" perf.data 20
		end_recorder_by KILL || true
		stop_workload

		assert_cut_short perf.data
		assert_annotates perf.data
		assert_grep '\[k\] bpf_test_run' <(perf-bpf report --stdio -g none)
		rm perf.data
	done
}

# Each write changes the file, so these are all the moments that there are.
test_sigkill_at_every_write() {
	local call n files=0

	need_root
	need strace
	for call in write pwrite64; do
		for ((n = 2; ; n++)); do
			rm -f perf.data
			! ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -P "$PWD/perf.data" \
				-e inject=$call:signal=KILL:when=$n perf-bpf record -q --no-bpf-event \
				-e page-faults:u -c 1 -- true || break
			perf-bpf report --stats >/dev/null 2>said
			assert_grep 'was cut short' said
			files=$((files + 1))
		done
	done 2>killed
	assert_between $files 10 100 "moments"
}

test_nohup_is_honoured() {
	need_root
	trap '' HUP
	start_recorder perf -a -F 100
	kill -HUP "$RECORDER"
	start_workload
	await perf-bpf annotate --prog "$WORKLOAD_ID" classify
	stop_recorder
}

# unit/writer runs out of room at every byte. This is the real thing.
test_full_disk() {
	need_root
	need_perf
	mkdir disk
	# shellcheck disable=SC2016 # the inner shell expands them
	refuses 'cannot write disk/perf.data: No space left on device.*free some' unshare -m sh -c '
		mount -t tmpfs -o size=200k disk disk
		perf-bpf record --no-bpf-event --no-notes -o disk/perf.data -F "$RATE" -- \
			sh -c "exec $WORKLOAD 300 >/dev/null"
		status=$?; cp disk/perf.data .; exit $status'
	assert_between "$(stat -c %s perf.data)" 200000 204800
	assert_between "$(samples perf.data)" 500 1e9
	assert_cut_short perf.data
}

test_other_failures_to_write() {
	need_root
	refuses 'cannot write /dev/full: No space' perf-bpf record -o /dev/full -- touch ran
	refuses "File too large.*ulimit -f" prlimit --fsize=100000 perf-bpf record -- touch ran
	[ ! -e ran ] || fail "the command ran"

	# The command must not be left behind when the reader goes.
	! perf-bpf record -o - -a --no-bpf-event --no-notes -- sleep 300 | head -c 300000 >/dev/null ||
		fail "it succeeded"
}

test_a_fifo_gets_a_stream_or_can_be_given_up_on() {
	need_root
	mkfifo fifo
	start recorder perf-bpf record -o fifo --no-bpf-event -e page-faults -c 1 -- true
	assert_between "$(samples fifo)" 10 1000
	wait "$PID"

	start recorder perf-bpf record -o fifo --no-bpf-event
	await grep -qs 'wait_for_partner\|fifo_open\|pipe_wait' "/proc/$PID/wchan"
	kill "$PID"
	! wait "$PID" || fail "it succeeded"
}

test_lost_records_are_counted() {
	local lost

	need_root
	start_workload
	start_recorder perf -p "$WORKLOAD_PID" -m 1 -F "$RATE"
	freeze "$RECORDER"
	await has_used_cpu "$WORKLOAD_PID" "$(($(cpu_ticks "$WORKLOAD_PID") + 10))"
	stop_workload
	kill -CONT "$RECORDER"
	wait "$RECORDER"

	lost=$(sed -n 's/.*lost \([0-9]*\) records.*/\1/p' perf.out)
	assert_between "$lost" 100 1e9
	perf-bpf report --stdio 2>said >/dev/null
	assert_grep " $lost records were lost" said
}

cpu_ticks() {
	awk '{ print $14 + $15 }' "/proc/$1/stat"
}

has_used_cpu() {
	[ "$(cpu_ticks "$1")" -ge "$2" ]
}

test_no_spinning_when_a_thread_ends() {
	local first second calls

	need_root
	need strace
	start first sleep 300
	first=$PID
	start second sleep 300
	second=$PID
	ASAN_OPTIONS=detect_leaks=0 start recorder strace -o polls -e trace=poll,ppoll \
		perf-bpf record -t "$first,$second" --no-bpf-event
	await grep -q Timeout polls
	kill "$first"
	wait "$first" || true
	calls=$(wc -l <polls)
	await awk -v calls="$calls" 'NR > calls && /Timeout/ { n++ } END { exit n < 3 }' polls

	# It ends by itself with the last of them.
	kill "$second"
	wait "$PID"
	assert_between "$(grep -vc Timeout polls)" 1 10 "polls that did not wait"
}

test_duration_and_max_size() {
	need_root
	start_workload
	perf-bpf record -q -p "$WORKLOAD_PID" --duration 0.2 -- sleep 300
	perf-bpf record -p "$WORKLOAD_PID" -F "$RATE" --max-size 300K --no-bpf-event 2>said
	assert_grep "leaving out the kernel's symbols" said
	assert_grep 'stopping at --max-size' said
	assert_between "$(stat -c %s perf.data)" $((300 * 1024)) $((330 * 1024))
}

has_files() {
	[ "$(find . -name 'perf.data.2*' | wc -l)" -ge "$1" ]
}

test_each_switched_file_stands_alone() {
	local file n

	need_root
	need_perf
	start recorder perf-bpf record --switch-output -F "$RATE" -- sh -c "$WORKLOAD 300 & echo \$! >pid; wait"
	RECORDER=$PID
	await test -s pid
	STARTED+=("$(cat pid)")
	for n in 1 2; do
		await has_samples_in "$HEAVY" perf.data 50
		kill -USR2 "$RECORDER"
		await has_files $n
	done
	await has_samples_in "$HEAVY" perf.data 50
	stop_recorder

	assert_grep 'in 3 files' recorder.out
	assert_eq "$(echo perf.data* | sed -E 's/\.2[0-9]{15}/.TIME/g')" "perf.data.TIME perf.data.TIME perf.data.TIME"
	for file in perf.data.*; do
		assert_annotates "$file"
		assert_grep 'workload.*\[k\] bpf_test_run' <(perf-bpf report --stdio -g none -i "$file")
		PERFS=("${PERFS[-1]}")
		assert_perfs_agree "$file"
	done
}

test_switching_loses_no_sample() {
	local file total=0

	need_root
	# shellcheck disable=SC2016 # the inner shell expands it
	perf-bpf record -q --switch-output=50K -m 8M --no-notes --no-bpf-event -e syscalls:sys_enter_write -- \
		bash -c 'for i in {1..4000}; do echo; ((i % 1000)) || sleep 0.25; done >/dev/null'
	has_files 2
	for file in perf.data.*; do
		total=$((total + $(samples "$file")))
	done
	assert_eq $total 4000
}

test_only_the_last_switched_files_are_kept() {
	need_root
	start_recorder perf -a --switch-output=50ms --switch-max-files 2 --no-bpf-event
	await awk '/wrote/ { n++ } END { exit n < 4 }' perf.out
	stop_recorder
	assert_eq "$(echo perf.data*)" "$(sed -n 's/.*wrote //p' perf.out | tail -n 2 | xargs)"
}

test_two_recorders_and_a_perf_at_once() {
	local first perf file

	need_root
	need_perf
	start perf "${PERFS[-1]}" record -q -a --buildid-mmap -F 100 -- sh -c 'touch ready; exec sleep 300'
	perf=$PID
	await test -e ready
	start_recorder one -a -F 500 --bpf-capture=kernel
	first=$RECORDER
	start_recorder two -a -F 500 --bpf-capture=kernel -e cpu-clock,task-clock
	start_workload
	await perf-bpf annotate -i one.data --prog "$WORKLOAD_ID" hash_heavy
	stop_recorder
	RECORDER=$first stop_recorder
	kill -INT "$perf"
	wait "$perf" || true

	for file in one.data two.data; do
		assert_annotates $file
		"${PERFS[0]}" script -i $file --show-mmap-events -F comm >mappings
		assert_grep 'MMAP2.* [0-9a-f]+:[0-9a-f]+ [0-9]+ [0-9]+\]: r-xp .*/workload$' mappings
	done
}

test_pid_namespace() {
	local proc

	need_root
	for proc in --mount-proc ''; do
		unshare -pf $proc bash -c "$WORKLOAD 300 >out & until [ -s out ]; do sleep 0.01; done
			perf-bpf record -q -p 2 --duration 0.3 && perf-bpf record -q -a -o all --duration 0.3"
		assert_eq "$(rows perf.data pid | cut -d ' ' -f 2)" 2:workload
		assert_annotates perf.data
		assert_grep " 2:workload .*$HEAVY" <(rows all pid,sym)
		rm out
	done
}

# One path, but another program there for the container.
test_container_binary_keeps_its_build_id() {
	local inner

	need_root
	need readelf
	cp "$(type -P true)" program
	inner=$(readelf -n "$(type -P sleep)" | sed -n 's/.*Build ID: //p')
	start_recorder perf -a -F 10
	./program
	await sh -c 'perf-bpf script --show-mmap-events | grep -q /program'
	start inner unshare -m bash -c "mount --bind $(type -P sleep) program && exec -a sleep ./program 300"
	await sh -c "perf-bpf script --show-mmap-events | grep -q '<$inner>.*/program'"
	stop_recorder
}
