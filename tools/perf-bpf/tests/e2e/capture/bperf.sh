# SPDX-License-Identifier: GPL-2.0-only
# Shared counters and stat -b where the kernel allows them, beside perf.
. "$TESTS/counting.sh"

EVENTS=task-clock,context-switches,page-faults
MAP=/sys/fs/bpf/perf_attr_map

# When one emulated CPU wakes another, a busy host may stop it for a tenth of a second. In an exit,
# that would be on the shared clock alone.
ONE_CPU=(taskset -c 1)

# A map that each test starts without, and for its key size, the perf on PATH or one that cannot share.
new_map() {
	await has_nothing_left
	rm -f "$MAP"
	mkdir bin
	ln -s "${PERF:-/bin/false}" bin/perf
	PATH=$PWD/bin:$PATH
}

# How many of the loaded programs have this name.
loaded() {
	bpftool prog show | { grep -c " name $1 " || true; }
}

assert_leaders() {
	assert_eq "$(loaded on_switch)" "$1" leaders
}

# What has been closed takes a moment to go, so await this.
has_nothing_left() {
	printf '%s show\n' prog map link | bpftool batch file - >left
	! grep -E ' name (on_switch|bperf_|perf_bpf_|fexit_)|perf_event_array|^[0-9]+: .* prog [0-9]' left
}

# assert_shared_agrees FILE: each EVENT:b in it is within 5% of EVENT.
assert_shared_agrees() {
	local event
	for event in ${EVENTS//,/ }; do
		assert_near "$(value_of "$event:b" "$1")" "$(value_of "$event" "$1")" 5 "$event in $1"
	done
}

both_ways() {
	echo "${EVENTS//,/:b,}:b,$EVENTS"
}

test_perf_leads_and_we_outlive_it() {
	need_guest 6.1
	need_sharing_perf
	new_map
	hold "${ONE_CPU[@]}" busywork -s forks 4
	start_session perf "$PERF" --bpf-counters -a -e "$EVENTS"
	start_session ours perf-bpf --bpf-counters -p "$HELD" -e "$EVENTS"
	start example "$BUILD/libbperf/count" 300
	until_that test -s example.out
	assert_leaders 3
	assert_eq "$(loaded bperf_follower)" 4 followers
	kill "$PID"

	kill_session perf
	start_session plain "$PERF" -p "$HELD" -e "$EVENTS"
	run_held
	end_sessions ours plain
	assert_empty ours.out
	assert_agree 5 ours.csv plain.csv task-clock context-switches page-faults
	await has_nothing_left
}

test_we_lead_and_perf_outlives_us() {
	local example
	need_guest 6.1
	need_sharing_perf
	new_map
	hold "${ONE_CPU[@]}" busywork -s jobs 4
	start example "$BUILD/libbperf/count" 300
	until_that test -s example.out
	example=$PID
	assert_grep '^[1-9][0-9]*$' example.out
	start_session ours perf-bpf --bpf-counters -a -e "$EVENTS,sched:sched_switch"
	start_session perf "$PERF" --bpf-counters -p "$HELD" -e task-clock,cs:b,page-faults,sched:sched_switch
	assert_leaders 4

	kill "$example"
	kill_session ours
	start_session plain perf-bpf -p "$HELD" -e "$EVENTS"
	run_held
	end_sessions perf plain
	assert_agree 5 perf.csv plain.csv task-clock page-faults
	await has_nothing_left
}

test_counts_of_a_command_and_its_descendants() {
	need_guest 6.1
	new_map
	"${ONE_CPU[@]}" perf-bpf stat -x, -o forks.csv -e "$(both_ways)" busywork forks 5 2>said
	assert_empty said
	assert_shared_agrees forks.csv
	assert_between "$(value_of page-faults:b forks.csv)" 2500 5000

	# Of so few, what came before the exec would be a large part.
	perf-bpf stat -x, -o short.csv -e faults:b,faults true
	assert_near "$(value_of faults:b short.csv)" "$(value_of faults short.csv)" 5 'a short command'

	# Here the pids that we know are not the kernel's.
	unshare -pf --mount-proc perf-bpf stat -x, -o inside.csv -e cs,faults:b,faults busywork threads 2
	assert_near "$(value_of faults:b inside.csv)" "$(value_of faults inside.csv)" 5 'in a namespace'

	perf-bpf stat -x, -o alone.csv -i -e faults:b busywork forks 1
	assert_between "$(value_of faults:b alone.csv)" 20 499 'faults without the children'
}

test_counts_of_cpus_and_cgroups() {
	local event
	need_guest 6.1
	new_map
	make_cgroups busy/below busy idle
	hold "${ONE_CPU[@]}" busywork -s forks 4
	echo "$HELD" >/sys/fs/cgroup/busy/below/cgroup.procs

	# One at a time: a session reads its counters in turn, and nothing may run between two of them.
	start_session cgroup perf-bpf --for-each-cgroup busy,idle -e "$(both_ways)"
	start_session cpus perf-bpf -A -a -e faults:b,faults
	start_session cpu perf-bpf -C 1 -e faults:b,faults
	start_session machine perf-bpf -a -e "$(both_ways)"
	run_held

	# Kernel threads wake when they like, and must be few beside ours.
	"${ONE_CPU[@]}" busywork switches 1000
	end_sessions machine cpu cpus cgroup

	assert_empty <(cat machine.out cpus.out cpu.out cgroup.out)
	assert_shared_agrees machine.csv
	assert_shared_agrees cgroup.csv
	for event in ${EVENTS//,/ }; do
		assert_grep "^0(\.00)?,[a-z]*,$event:b,idle," cgroup.csv
	done
	sed -n 's/^CPU1,//p' cpus.csv >second.csv
	assert_near "$(value_of faults:b second.csv)" "$(value_of faults second.csv)" 5 'CPU 1 of -A'
	assert_near "$(value_of faults:b cpu.csv)" "$(value_of faults cpu.csv)" 5 '-C 1'
}

test_eight_sessions_make_one_leader() {
	local name names=(a b c d e f g h)
	need_guest 6.1
	new_map
	for name in "${names[@]}"; do
		begin_session "$name" perf-bpf --bpf-counters -a -e cs
	done
	await_sessions "${names[@]}"
	assert_leaders 1
	assert_eq "$(loaded bperf_follower)" 8 followers

	# The only events are those in the leader's map.
	assert_eq "$(bpftool map show | grep -c perf_event_array)" 1 'arrays of events'
	for name in "${names[@]}"; do
		find "/proc/${SESSIONS[$name]}/fd" -lname '*perf_event*'
	done >events
	assert_empty events

	end_sessions a b c d e f g
	assert_between "$(value_of cs g.csv)" 8 1e9 switches
	kill_session h
	await has_nothing_left
}

test_dead_entries_make_room() {
	local events
	need_guest 6.1
	new_map
	bpftool map create "$MAP" type hash key 128 value 8 entries 16 name perf_attr_map
	events=$(printf '%s,' {cs,faults,migrations,minor-faults}:{u,k,h,uk})

	perf-bpf stat --format json --bpf-counters -a -e "${events}major-faults" true >full.json 2>said
	assert_grep 'counting .* the ordinary way: all 16 entries of .* are in use' said
	assert_eq "$(jq -r '.counts[-1].source' full.json)" own

	perf-bpf stat --format json --bpf-counters -a -e major-faults true >again.json
	assert_eq "$(jq -r '.counts[0].source' again.json)" shared
}

test_repeats_leak_nothing_and_zero_is_zero() {
	need_guest 6.1
	new_map
	# shellcheck disable=SC2016 # the inner shell expands it
	perf-bpf stat -x, -o repeated.csv -r 4 -e alignment-faults:b,'{cs,faults}:b' \
		sh -c 'set -- /proc/$PPID/fd/*; echo $#' >descriptors 2>said
	assert_eq "$(uniq -c descriptors | awk '{ print $1 }')" 4 'runs with the same descriptors'
	assert_eq "$(value_of alignment-faults:b repeated.csv)" 0
	assert_eq "$(cat said)" 'perf-bpf: warning: counting cs the ordinary way: it leads a group'
	await has_nothing_left
}

test_inside_a_program_we_agree_with_perf() {
	local slow idle
	need_guest 6.1
	need_sharing_perf
	hold "${ONE_CPU[@]}" slow-prog 100
	{ read -r slow && read -r idle; } <held.out

	begin_session perf "$PERF" -a -b "$slow" -e task-clock
	begin_session ours perf-bpf -b "slow_with_a_long_name,$idle" -e task-clock,cycles,faults
	begin_session cpus perf-bpf -b "$slow" -A -e cpu-clock
	await_sessions perf ours cpus
	run_held
	end_sessions perf ours cpus

	assert_empty ours.out
	assert_agree 10 ours.csv perf.csv task-clock
	assert_grep "^100,,runs,.*/sec,$slow,slow_with_a_long_name$" ours.csv
	assert_grep "^0,,faults,.*,0.000,/run,$slow," ours.csv
	assert_grep "^<not supported>,,cycles," ours.csv
	assert_grep "^0.00,msec,task-clock,.*,$idle,never_run$" ours.csv
	assert_near "$(awk -F , '$7 == "ns/run" { print $6 / 1e4; exit }' ours.csv)" \
		"$(value_of task-clock ours.csv)" 1 'a hundred times the figure per run'
	assert_grep '^CPU0,0,,runs,' cpus.csv
	assert_grep '^CPU1,100,,runs,' cpus.csv
	await has_nothing_left
}

test_a_kernel_without_the_helper_is_named() {
	need_guest 6.12
	new_map
	hold slow-prog 5
	begin_session shared perf-bpf --bpf-counters -p "$HELD" -e task-clock,cs
	begin_session inside perf-bpf -b slow_with_a_long_name
	await_sessions shared inside
	run_held
	end_sessions shared inside

	assert_between "$(value_of task-clock shared.csv)" 0.01 1e6
	assert_eq "$(value_of runs inside.csv)" 5

	# Later kernels of this series may have it again.
	if [ -s shared.out ]; then
		assert_grep 'ordinary way: cannot load the leader: .* bpf_perf_event_read_value' shared.out
		assert_grep 'run statistics.*lacks the bpf_perf_event_read_value helper' inside.out
	else
		assert_no_grep run-time inside.csv
	fi
}
