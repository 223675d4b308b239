# SPDX-License-Identifier: GPL-2.0-only
# record --off-cpu, against sleeps of known length.
. "$TESTS/recording.sh"
. "$TESTS/tracing.sh"
. "$TESTS/like-perf.sh"

# asleep READER FILE REGEX: the nanoseconds of the samples whose text matches. perf has no
# name for the event in a recording that was killed.
asleep() {
	"$1" script -i "$2" -F comm,period,event,ip,sym 2>script.err |
		awk -v RS= -v wanted="$3" '/offcpu-time|unknown-software/ && $0 ~ wanted { sum += $2 }
			END { printf "%.0f\n", sum }'
}

has_slept() {
	[ "$(asleep perf-bpf "$1" "$2")" -ge "$3" ]
}

test_each_function_has_the_time_that_it_slept() {
	local reader function nsec

	need_tracing
	need_perf
	perf-bpf record --off-cpu -o sleeps.data sh -c 'sleeper; true' >took 2>err
	assert_no_grep 'missing|lost' err
	assert_eq "$(wc -l <took)" 2
	for reader in perf-bpf "${PERFS[@]}"; do
		while read -r function nsec; do
			assert_between "$(asleep "$reader" sleeps.data "^sleeper .*$function")" \
				$((nsec / 2)) "$nsec" "$function, as $reader reads it"
		done <took
		"$reader" report --stdio -i sleeps.data -s comm -g none >table 2>err
		assert_grep "of event 'offcpu-time'" table
		assert_no_grep 'out of order' err
	done

	perf-bpf export -i sleeps.data -e offcpu-time --to folded >stacks 2>err
	assert_grep ";sleep_once;.* $(asleep perf-bpf sleeps.data sleep_once)$" stacks
}

test_other_processes_are_left_out() {
	need_tracing
	start stranger sleeper
	perf-bpf record -q --off-cpu -e dummy -o own.data sleep 0.1
	assert_eq "$(asleep perf-bpf own.data .)" "$(asleep perf-bpf own.data '^sleep ')"
	has_slept own.data . 50000000
}

test_ids_are_those_of_our_pid_namespace() {
	need_tracing
	unshare --pid --fork --mount-proc perf-bpf record -q --off-cpu -e dummy -o inside.data sleep 0.1
	has_slept inside.data '^sleep .*nanosleep' 50000000
}

test_sleep_is_left_out_while_events_are_disabled() {
	need_tracing
	perf-bpf record -q --off-cpu -e dummy -D 100000 -o never.data sleep 0.1
	assert_eq "$(samples never.data)" 0
	refuses 'leave out --overwrite' perf-bpf record --off-cpu --overwrite true
}

test_sleeps_that_find_no_room_are_counted() {
	local status=0

	need_tracing
	! grep -aq '__[at]san_init' "$BUILD/perf-bpf" || skip "a sanitizer has no room for so many threads"
	perf-bpf record --off-cpu -e dummy --no-bpf-event -o full.data sleeper 17000 2>err || status=$?
	[ $status != 77 ] || skip "17000 threads are too many here"
	assert_eq $status 0 status
	assert_grep '[0-9]+ sleeps are missing from offcpu-time' err
	perf-bpf report --stats -i full.data >stats 2>err
	assert_grep LOST_SAMPLES stats

	# So many threads may overflow a ring as well.
	perf-bpf script -i full.data -F period >/dev/null 2>err
	grep -q ' LOST events' stats || assert_grep 'were lost.*record fewer threads' err
}

is_unloaded() {
	! bpftool prog show id "$1"
}

test_a_killed_recording_has_the_sleep_that_was_going_on() {
	local id ids

	need_tracing
	need_perf
	need bpftool
	start_recorder killed --off-cpu
	await has_slept killed.data '^sleep ' 200000000
	ids=$(sed -n 's/^prog_id:\t//p' "/proc/$RECORDER/fdinfo/"* 2>/dev/null | sort -u) || true
	end_recorder_by KILL || true

	has_slept killed.data '^sleep .*nanosleep' 200000000
	assert_eq "$(asleep "${PERFS[-1]}" killed.data .)" "$(asleep perf-bpf killed.data .)"
	[ -n "$ids" ] || fail "the recorder had no programs"
	for id in $ids; do
		await is_unloaded "$id"
	done
}

test_perfs_test_record_offcpu() {
	need_tracing
	passes_perfs_test record_offcpu
}
