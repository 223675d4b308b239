# SPDX-License-Identifier: GPL-2.0-only
# stat beside perf's: its flags, its own tests, and each tool reading what the other recorded.
. "$TESTS/like-perf.sh"

GROUPINGS=(-A --per-core --per-cache --per-cache=L1 --per-die --per-socket --per-node)

test_each_flag_is_taken_or_refused_with_a_reason() {
	check_flags stat
}

test_perfs_test_stat() {
	passes_perfs_test stat 'event parsing failed|known PMU not found'
}

test_perfs_test_csv_output() {
	passes_perfs_test stat+csv_output
}

test_perfs_test_csv_summary() {
	passes_perfs_test stat+csv_summary
}

test_perfs_test_json_output() {
	need python3
	passes_perfs_test stat+json_output
}

test_perfs_test_std_output() {
	passes_perfs_test stat+std_output
}

# same_output ARGUMENT...: we print what perf does, but for the spaces with which it ends lines.
same_output() {
	"$PERF" "$@" 2>&1 | sed 's/ *$//' >perfs
	perf-bpf "$@" >ours 2>&1
	assert_grep 'clock' ours
	diff perfs ours || fail "$* differs"
}

# Everything but the figures, and the padding that depends on them.
shape() {
	sed -E 's/ *[0-9]+\.[0-9]+%?/ F/g; s/ +[0-9]+( +[a-z])/ N\1/; s/ [0-9]{6,}/ N/; s/ +# +F +[KMG]?\/sec/ # rate/
		s/\([-+] F\) #+/(F) #/; s/ \[software\]//; s/ +$//; s/^ +#/#/; s/  +# F/ # F/'
}

# same_shape OPTION...
same_shape() {
	diff <("$PERF" stat "$@" 2>&1 | shape) <(perf-bpf stat "$@" 2>&1 | shape) || fail "$* differs"
}

test_both_read_the_recordings_of_both_alike() {
	local recorder grouping

	need_root
	need_perf_from 6.12
	for recorder in perf-bpf "${PERFS[@]}"; do
		"$recorder" stat record -o cpus.data -a -e cpu-clock,cs true 2>/dev/null
		for grouping in '' "${GROUPINGS[@]}"; do
			same_output stat report -i cpus.data ${grouping:+"$grouping"}
		done
		same_output script -i cpus.data

		"$recorder" stat record -o command.data true 2>/dev/null
		same_output stat report -i command.data
		"$recorder" stat record -o intervals.data -a -e cpu-clock -I 10 --interval-count 3 2>/dev/null
		same_output script -i intervals.data
	done
}

# perf's report has the sums since the start instead.
test_a_report_has_the_intervals_that_the_recorder_printed() {
	local recorder

	need_root
	need_perf
	for recorder in perf-bpf "${PERFS[@]}"; do
		"$recorder" stat -x, record -o counts.data -a --per-core -e cpu-clock,cs -I 10 \
			--interval-count 3 2>&1 | cut -d, -f1-8 | tr -d ' ' >live
		assert_grep ',S[-0-9]+-D[0-9]+-C[0-9]+,.*,cs,' live
		perf-bpf stat report -i counts.data -x, 2>&1 | cut -d, -f1-8 | diff live -
	done
}

test_pipes_go_both_ways() {
	local perf

	need_root
	need_perf
	for perf in "${PERFS[@]}"; do
		perf-bpf stat record -e task-clock,faults -- echo noise 2>err | tee pipe.data |
			"$perf" stat report 2>perfs
		assert_eq "$(<err)" noise
		assert_grep '[1-9][0-9]* +faults' perfs
		perf-bpf stat report -i - <pipe.data 2>ours
		diff <(grep -Eo '[0-9]+ +faults' perfs) <(grep -Eo '[0-9]+ +faults' ours)

		"$perf" stat record -a -e cpu-clock true | perf-bpf stat report --per-socket 2>ours
		assert_grep '^S[-0-9]+ +[0-9]+ +[0-9.]+ msec cpu-clock' ours
		assert_grep 'does not describe its machine' ours
	done
}

test_live_output_has_perfs_shape() {
	local grouping

	need_root
	need_perf_from 6.12
	for grouping in "${GROUPINGS[@]:1}" --per-cluster; do
		same_shape -a "$grouping" -e cpu-clock true
		same_shape -a "$grouping" -e cpu-clock -I 10 --interval-count 2
	done
	same_shape -a --per-die -e cpu-clock -x "  " -I 10 --interval-count 2 --summary
	same_shape -n true
	same_shape -n -r 3 --table true
	same_shape --quiet true
}

test_time_events_are_the_times_at_the_foot() {
	local key

	need_root
	need jq
	perf-bpf stat --format json -e duration_time,user_time,system_time -- \
		sh -c 'sleep 0.05; awk "BEGIN { while (i < 300000) i++ }"' >times.json
	for key in user system; do
		assert_eq "$(jq ".counts[] | select(.event == \"${key}_time\") | .value / 1000" times.json)" \
			"$(jq ".${key}_seconds * 1e6 | round" times.json)" "$key"
	done
	assert_between "$(jq '.counts[0].value / 1e9' times.json)" 0.05 "$(jq '.elapsed_seconds + 1' times.json)"

	perf-bpf stat -x, -e user_time --timeout 10 sleep 600 2>unended || true
	assert_grep '^<not counted>,ns,user_time,' unended
	refuses 'whole run' perf-bpf stat -a -e system_time true
	refuses 'counted but not sampled' perf-bpf record -e duration_time true
}

test_a_duration_is_not_multiplied_by_the_cpus() {
	need_root
	need_perf
	perf-bpf stat -x, record -o counts.data -a -A -e duration_time sleep 0.01 2>live
	assert_eq "$(cut -d, -f1,3,4 live)" CPU0,ns,duration_time
	"${PERFS[-1]}" stat report -i counts.data -A 2>perfs
	assert_grep "^CPU0 +$(cut -d, -f2 live) +ns +duration_time" perfs
}

# as_hardware FILE INDEX CONFIG: makes that event of a recording a hardware event, as few machines have one.
as_hardware() {
	local size offset

	read -r size offset < <(od -An -tu8 -j16 -N16 "$1")
	printf '\0\0\0\0' | dd of="$1" bs=1 seek=$((offset + $2 * size)) conv=notrunc status=none
	printf '%b' "\\0$3" | dd of="$1" bs=1 seek=$((offset + $2 * size + 8)) conv=notrunc status=none
}

test_metric_only_has_perfs_columns() {
	need_root
	need_perf_from 6.12
	need jq
	perf-bpf stat record -o counts.data -C 0 \
		-e cpu-clock,faults/name=cycles/,cs/name=instructions/,faults/name=branches/,cs/name=branch-misses/ \
		taskset -c 0 sleep 0.01 2>/dev/null
	refuses 'these counts have none' perf-bpf stat report -i counts.data --metric-only
	refuses 'these counts have none' perf-bpf stat --metric-only -e cs true
	as_hardware counts.data 1 0
	as_hardware counts.data 2 1
	as_hardware counts.data 3 4
	as_hardware counts.data 4 5

	ratios() { "$1" stat --metric-only "$2" report -i counts.data "$3" 2>&1; }
	ratios perf-bpf -x, -A >ours
	assert_grep '^cpu,GHz,insn per cycle,branch-misses of all branches,$' ours
	ratios "$PERF" -x, -A | diff - ours
	diff <(ratios "$PERF" -j --per-core | jq -c .) <(ratios perf-bpf -j --per-core | jq -c .)
	diff -w <(ratios "$PERF" -B -A) <(ratios perf-bpf -B -A)
}
