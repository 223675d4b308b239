# SPDX-License-Identifier: GPL-2.0-only
# Recordings with BPF records in them, by every recorder and in every form, through every reader.
# perf's own first such records could not be mapped to an event, which broke perf sched and perf mem.

RECORDERS=(ours older-perf newer-perf)
SESSIONS=(one-event two-events group tracepoints sched mem)
PROGRAMS=(none before during churning)
CONTAINERS=(file pipe zstd)

# "RECORDER SESSION PROGRAMS CONTAINER" for 24 of the 216 cells, in which every pair of values meets.
pairwise_cells() {
	local s p

	for s in "${!SESSIONS[@]}"; do
		for p in "${!PROGRAMS[@]}"; do
			echo "${RECORDERS[(s + p) % 3]} ${SESSIONS[s]} ${PROGRAMS[p]}" \
				"${CONTAINERS[(s + 2 * p) % 3]}"
		done
	done
}

# With the two that broke in perf, as they are by default.
cells() {
	pairwise_cells
	echo ours sched before file
	echo ours mem before file
}

# A shell under the name "subject", so that the scheduler's tables tell it from all other tasks.
write_subject() {
	# shellcheck disable=SC2016 # that shell expands them
	local work='i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; sleep 0.01'

	case $1 in
	during) work+='; zoo 0 two_maps:burst:20000' ;;
	churning) work+='; for i in 1 2 3 4 5 6; do zoo 0 two_maps:burst:4000 steady:none; done' ;;
	esac
	NAME=subject$BASHPID
	ln -s "$(command -v sh)" "$NAME"
	COMMAND=("./$NAME" -c "{ $work; } >/dev/null; true")
}

samples_time() {
	[[ $SESSION =~ ^(one-event|two-events|group)$ ]]
}

# Rings that hold the whole recording, so that a busy machine cannot make it lose any. Few page
# faults, since perf -z can drop the end of a ring that packs to more than 64 KiB.
record() {
	local recorder=(perf-bpf) verb=(record) options=(-m 2048 -F 999) target=()

	case $SESSION in
	one-event) options+=(-g -e cpu-clock) ;;
	two-events) options+=(-g -e 'cpu-clock,page-faults') ;;
	group) options+=(-g -e '{cpu-clock,task-clock}') ;;
	tracepoints) options=(-e 'sched:sched_process_exec,sched:sched_process_exit') ;;
	sched) verb=(sched record) options=(-m 8192) ;;
	mem) options=(-m 2048 -d -c 10 -e page-faults) ;;
	esac
	case $RECORDER in
	ours) [ "$SESSION" != mem ] || verb=(mem record) ;;
	*) recorder=(unshare -m "$THEIRS") options+=(--no-buildid-cache) ;;
	esac
	[ "$CONTAINER" != zstd ] || options+=(-z)
	if [ "$PROGS" = before ] && samples_time; then
		target=(-p "$ZOO") COMMAND=(sleep 0.5)
	fi

	if [ "$CONTAINER" = pipe ]; then
		"${recorder[@]}" "${verb[@]}" "${options[@]}" "${target[@]}" -o - -- "${COMMAND[@]}" |
			cat >recording
	else
		"${recorder[@]}" "${verb[@]}" "${options[@]}" "${target[@]}" -o recording -- "${COMMAND[@]}"
	fi
}

# quietly COMMAND...: it succeeds without a word on stderr but of missing names, and leaves its output in out.
quietly() {
	local status=0

	"$@" >out 2>err || status=$?
	[ "$status" = 0 ] || fail "$* ended with $status: $(head -n 5 err)"
	assert_quiet err
}

reads() {
	if [ "$CONTAINER" = pipe ]; then
		quietly "$@" -i - < <(cat recording)
	else
		quietly "$@" -i recording
	fi
}

count_lines() {
	grep -c . out || true
}

# Of a report that starts with the columns Overhead and Samples, one for each member of a group.
sum_samples() {
	awk '!/^#/ && /%/ {
		for (members = 0; $(members + 1) ~ /^[0-9.]+%$/; members++);
		for (i = 1; i <= members; i++)
			sum += $(members + i)
	} END { print sum + 0 }' out
}

# subject_row FIELDS: those of its row in sched latency.
subject_row() {
	grep "^  $NAME:" out | cut -d '|' -f "$1"
}

check_our_sched() {
	local switches

	reads perf-bpf sched script
	assert_eq "$(count_lines)" "$SAMPLES" "lines of sched script"
	switches=$(grep -c 'prev_state=' out)
	reads perf-bpf sched timehist
	assert_eq "$(count_lines)" $((3 + switches)) "lines of sched timehist"
	reads perf-bpf sched latency
	RUNTIME=$(subject_row 2) DELAYS=$(subject_row 3-)
}

check_our_programs() {
	reads perf-bpf script --show-bpf-events
	assert_grep 'KSYMBOL.* bpf_prog_[0-9a-f]{16}_two_maps' out
	samples_time || return 0

	reads perf-bpf report -g none -s sym
	assert_grep '\[k\] bpf_prog_[0-9a-f]{16}_two_maps' out
	reads perf-bpf progs
	assert_grep ' two_maps' out
	quietly perf-bpf diff -e cpu-clock recording recording
	assert_grep ' two_maps' out
	[ "$RECORDER" = ours ] || return 0

	# perf saves a program's code only if it gets there in time, and never in a pipe.
	reads perf-bpf annotate -e cpu-clock two_maps
	assert_grep 'bpf_map_lookup_elem\(&wide' out
	reads perf-bpf mem report --maps
	assert_grep 'wide +lookup .* two_maps' out
}

# Sets SAMPLES, and for sched RUNTIME and DELAYS.
check_our_readers() {
	local event count

	reads perf-bpf report --stats --format json
	SAMPLES=$(jq '.stats[] | select(.type == "SAMPLE" and .event == null).records' out)
	assert_between "$SAMPLES" 1 1e9 samples
	read -r count event < <(jq -r '[.stats[] | select(.event)][0] | "\(.records) \(.event)"' out)

	reads perf-bpf export --to folded -e "$event"
	assert_eq "$(awk '!/^\[run statistics\]/ { sum += $NF } END { print sum }' out)" "$count" "samples in export"
	reads perf-bpf progs --format json

	reads perf-bpf report --format json
	assert_eq "$(jq '[.events[].rows[].samples] | add' out)" "$SAMPLES" "samples in report"
	reads perf-bpf script -G
	assert_eq "$(count_lines)" "$SAMPLES" "lines of script"

	[ "$SESSION" != sched ] || check_our_sched
	if [ "$SESSION" = mem ]; then
		reads perf-bpf mem report -g none
		assert_eq "$(sum_samples)" "$SAMPLES" "samples in mem report"
	fi
}

check_perf_script() {
	reads "$1" script -G
	assert_eq "$(count_lines)" "$SAMPLES" "lines of $1 script"
}

check_perf_sched() {
	# It looks for the events before a pipe has named them, even in its own.
	[ "$CONTAINER" != pipe ] || return 0

	reads "$1" sched latency
	assert_eq "$(subject_row 2)" "$RUNTIME" "run time in $1 sched latency"

	# An older one ignores sched_waking, and so most delays.
	! grep -q '|  Count ' out || assert_eq "$(subject_row 3-)" "$DELAYS" "delays in $1 sched latency"
}

check_perfs_readers() {
	local perf

	for perf in "${PERFS[@]}"; do
		[ "$SESSION" != sched ] || check_perf_sched "$perf"
		check_perf_script "$perf"
		reads "$perf" report --stdio --no-children -g none -n -s comm,dso,sym
		assert_eq "$(sum_samples)" "$SAMPLES" "samples in $perf report"
		if [ "$SESSION" = mem ]; then
			reads "$perf" mem report --stdio -g none
			assert_eq "$(sum_samples)" "$SAMPLES" "samples in $perf mem report"
		fi
	done
}

run_cell() {
	RECORDER=$1 SESSION=$2 PROGS=$3 CONTAINER=$4 THEIRS=${PERFS[0]}
	[ "$RECORDER" != newer-perf ] || THEIRS=${PERFS[-1]}

	write_subject "$PROGS"
	record
	check_our_readers
	[ "$PROGS" = none ] || check_our_programs
	if [ "$RECORDER" = ours ]; then
		check_perfs_readers
	else
		check_perf_script "$THEIRS"
	fi
}

# Side by side, since perf spends most of a short recording waiting for its own thread.
run_cells() {
	local cell failed=0
	local -A jobs

	need_root
	need_perf
	while read -r cell; do
		mkdir "$cell"
		# shellcheck disable=SC2086 # it is four words
		(cd "$cell" && run_cell $cell) >"$cell/log" 2>&1 &
		jobs[$cell]=$!
	done < <(cells | grep " $1 " | sort -u)

	assert_between ${#jobs[@]} ${#SESSIONS[@]} 8 cells
	for cell in "${!jobs[@]}"; do
		wait "${jobs[$cell]}" && continue
		printf '%s:\n%s\n' "$cell" "$(tail -n 8 "$cell/log")" >&2
		failed=1
	done
	return $failed
}

test_cells_cover_every_pair() {
	# 3*6 + 3*4 + 3*3 + 6*4 + 6*3 + 4*3
	assert_eq "$(pairwise_cells | awk '{
		for (i = 1; i < NF; i++)
			for (j = i + 1; j <= NF; j++)
				print $i, $j
	}' | sort -u | wc -l)" 93 pairs
}

test_no_programs() {
	run_cells none
}

test_programs_loaded_before() {
	need_root
	mkfifo announced
	zoo 120 two_maps:run >announced &
	ZOO=$!
	trap 'kill $ZOO' EXIT
	grep -qx ready announced
	run_cells before
}

test_programs_loaded_during() {
	run_cells during
}

test_programs_churning() {
	run_cells churning
}

# made_up_cell [bare]: a sched recording that starts with a synthesized program.
made_up_cell() {
	SESSION=sched CONTAINER=file NAME=subject
	scenario recording sched <<-END
		0 0 prog 7 0xffffffffc0001000 bpf_prog_0123456789abcdef_early ${1:-}
		0 0 mmap 0xffffffff 0xffffffff81000000 4096 [kernel.kallsyms]_text
		0 0 comm 10 $NAME
		100 0 waking 0 10
		150 0 switch 0 R 10
		300 0 runtime 10 150
		300 0 switch 10 S 0
	END
}

test_records_without_sample_id_are_caught() {
	need_perf
	made_up_cell
	check_our_readers
	check_perfs_readers

	made_up_cell bare
	check_our_readers
	check_perfs_readers 2>verdict &
	! wait $! || fail "the check passed a file that perf cannot read"
	assert_grep 'failed to process type: 17' verdict
}

test_we_read_records_without_sample_id() {
	made_up_cell bare
	check_our_readers
	assert_eq "$SAMPLES$RUNTIME${DELAYS%%| max:*}" "4      0.150 ms         1 | avg:   0.050 ms "
	reads perf-bpf script --show-bpf-events
	assert_grep 'KSYMBOL.* bpf_prog_0123456789abcdef_early' out
}
