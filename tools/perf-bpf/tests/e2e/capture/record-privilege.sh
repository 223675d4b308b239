# SPDX-License-Identifier: GPL-2.0-only
# record and check, for users who may not see everything, and on machines set up in other ways.
. "$TESTS/recording.sh"

# set_sysctls NAME=VALUE...: until the test ends.
set_sysctls() {
	local setting file

	need_guest
	for setting; do
		file=/proc/sys/${setting%=*}
		UNDO="echo $(cat "$file") >$file; ${UNDO:-}"
		echo "${setting#*=}" >"$file"
	done
}

# check_says NAME=yes|no... -- COMMAND...: leaves the table in "checks".
check_says() {
	local -a wanted=()

	while [ "$1" != -- ]; do
		wanted+=("$1")
		shift
	done
	"${@:2}" perf-bpf check --format csv >checks 2>check.err && CHECK=0 || CHECK=$?
	for want in "${wanted[@]}"; do
		assert_grep "^${want%=*},[^,]*,${want#*=}," checks
	done
}

record_workload() {
	"$@" perf-bpf record -F "$RATE" -p "$WORKLOAD_PID" --duration 0.5 --bpf-capture=thread 2>said
}

test_check_passes_for_root() {
	also_in_guest
	need_root
	check_says kernel=yes machine=yes bpf-names=yes bpf-code=yes kernel-capture=yes run-stats=yes --
	assert_eq "$CHECK" 0
	assert_empty check.err
	[ "${PERF_BPF_GUEST:-}" != 6.1 ] || assert_eq "$(grep -c '^[a-z]*-counters,[^,]*,yes,' checks)" 2
}

test_check_fails_without_privilege() {
	need_root
	need jq
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 1 ] || skip "anybody may sample the kernel here"
	refuses 'BPF profiling cannot work: .*perf_event_paranoid' with_caps '' perf-bpf check
	assert_grep '^ ?Save code and lines +no +.*CAP_SYS_ADMIN' refused.out
	refuses 'user namespace' unshare -r perf-bpf check --format json
	assert_eq "$(jq '[.checks[] | select(.works | not) | .detail != null] | unique' -c refused.out)" '[true]'
}

test_check_foretells_stat_and_trace() {
	need_root
	need clang
	check_says trace=yes compiler=yes --
	start_workload
	perf-bpf stat --format csv -b "$WORKLOAD_ID" -e cs true >counts 2>said
	if grep -q run-stats counts; then
		assert_grep '^prog-counters,[^,]*,no,.*(fentry|helper)' checks
		assert_grep '^shared-counters,[^,]*,no,' checks
	else
		assert_grep '^prog-counters,[^,]*,yes,' checks
	fi

	check_says compiler=no -- env PATH="$BUILD"
	assert_grep 'no clang on PATH' checks
	assert_eq "$CHECK" 0
}

test_addresses_of_maps_are_as_secret_as_kallsyms() {
	need_root
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 1 ] || skip "anybody may see addresses here"
	start_workload
	with_caps sys_admin perf-bpf record -v -- true 2>said
	assert_grep 'add CAP_SYSLOG' said
	assert_grep 'the addresses of maps cannot be had' said
	with_caps sys_admin,syslog perf-bpf record -v -- true 2>said
	assert_no_grep 'CAP_SYSLOG|addresses of maps' said
}

test_what_takes_more_than_perfmon_says_so() {
	need_root
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip "perf_event_paranoid is not 2"
	refuses '--prog cannot find programs: .*CAP_SYS_ADMIN' with_caps perfmon perf-bpf record --prog 1 -- true
	refuses 'cannot turn on run statistics: .*run as root' with_caps perfmon perf-bpf record -q --run-stats -- true
	refuses 'cannot map .* raise kernel.perf_event_mlock_kb' \
		with_caps perfmon prlimit --memlock=0 perf-bpf record -m 512M -- true
	refuses 'tracefs is closed to this user' unshare -m sh -c \
		'umount -a -t tracefs; exec setpriv --bounding-set=-all,+perfmon perf-bpf record -e sched:sched_switch true'
	refuses "the process is not this user's" with_caps '' perf-bpf record -e cpu-clock:u -p 1

	# Beside what the kernel allows anyway, this is just what rings of 1 MiB would take.
	with_caps perfmon prlimit --memlock=$((512 * 1024 * $(getconf _NPROCESSORS_ONLN))) \
		perf-bpf record -q -e page-faults -c 1 -- true
	assert_between "$(samples perf.data)" 10 1000
}

test_a_missing_proc_is_named() {
	need_root
	! grep -q __asan_init "$BUILD/perf-bpf" || skip "ASan needs /proc"
	unshare -m sh -c 'mount -t tmpfs none /proc && perf-bpf record -a -- true' 2>said
	assert_grep 'will have no names.*there is no /proc/kallsyms; mount procfs' said
}

test_debians_paranoid_level_refuses_cap_perfmon() {
	need_any_guest
	set_sysctls kernel/perf_event_paranoid=3
	refuses 'above 2 refuses even CAP_PERFMON' with_caps perfmon,bpf perf-bpf record -a -- true
	refuses 'above 2 refuses even CAP_PERFMON' with_caps perfmon,bpf perf-bpf check
}

test_no_capabilities_gives_user_space_only() {
	also_in_guest
	need_root
	[ -z "${PERF_BPF_GUEST:-}" ] || set_sysctls kernel/perf_event_paranoid=2
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip "perf_event_paranoid is not 2"
	with_caps '' perf-bpf record -e page-faults -- true 2>said || fail "$(cat said)"
	assert_grep 'user space only.*CAP_PERFMON' said
	assert_grep "'page-faults:u'" <(perf-bpf report --stdio -g none)
	refuses 'above 1; run as root' with_caps '' perf-bpf record -e cpu-clock:k -- true
}

test_perfmon_and_bpf_alone() {
	need_any_guest
	set_sysctls kernel/perf_event_paranoid=2
	start_workload
	record_workload with_caps perfmon,bpf
	assert_grep 'already loaded will have no names.*add CAP_SYSLOG' said
	assert_grep 'no code or lines.*CAP_SYS_ADMIN' said
	check_says machine=yes bpf-names=no bpf-code=no -- with_caps perfmon,bpf
	assert_eq "$CHECK" 1
	refuses 'kernel cannot work.*CAP_SYS_ADMIN' with_caps perfmon,bpf perf-bpf record --bpf-capture=kernel -- true
}

test_names_come_from_kallsyms_without_sys_admin() {
	need_any_guest
	set_sysctls kernel/perf_event_paranoid=1
	start_workload
	record_workload with_caps perfmon,bpf
	assert_no_grep 'no names' said
	has_samples_in "$HEAVY" perf.data
	check_says bpf-names=yes bpf-code=no -- with_caps perfmon,bpf
	assert_eq "$CHECK" 0
}

test_kptr_restrict_is_obeyed_by_kernel_capture() {
	need_guest
	need_perf
	set_sysctls kernel/kptr_restrict=2
	perf-bpf record -F "$RATE" --bpf-capture=kernel -- sh -c "load-progs 20 && $WORKLOAD 0.5" 2>said
	assert_grep 'kptr_restrict=2 hides' said

	# They are all there, but not one has its code.
	perf-bpf report --header-only | grep '^# bpf_prog_info' >progs
	assert_eq "$(grep -c '_made_' progs)" 20
	assert_no_grep ' addr 0x[1-9a-f]| size [1-9]' progs
	refuses 'kptr_restrict' perf-bpf annotate classify
	"${PERFS[0]}" report --stats >/dev/null
}

test_hardened_jit_is_named_without_kallsyms() {
	need_any_guest
	set_sysctls net/core/bpf_jit_harden=2 net/core/bpf_jit_kallsyms=0 kernel/perf_event_paranoid=1
	start_workload
	record_workload
	has_samples_in "$HEAVY" perf.data
	assert_grep 'MULTIPLIER' <(perf-bpf annotate hash_heavy)
	check_says bpf-names=no -- with_caps perfmon,bpf
	assert_grep 'bpf_jit_harden=0' checks
}

test_interpreter_is_pointed_out() {
	need_any_guest
	set_sysctls net/core/bpf_jit_enable=0
	check_says jit=no --
	assert_grep 'cannot work.*bpf_jit_enable=1' check.err
}

test_offline_cpu_and_cgroup() {
	local group=/sys/fs/cgroup/mine online=/sys/devices/system/cpu/cpu1/online

	need_any_guest
	UNDO="echo 1 >$online"
	echo 0 >$online
	refuses 'CPU 1 is not online' perf-bpf record -C 1

	echo +pids >${group%/*}/cgroup.subtree_control
	mkdir -p $group
	start busy bash -c 'while :; do :; done'
	# shellcheck disable=SC2016 # the inner shell expands them
	start_workload_under sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' $group
	perf-bpf record -q -G mine -F "$RATE" --duration 1 --bpf-capture=thread
	assert_eq "$(rows perf.data comm,cpu | cut -d ' ' -f 2-)" "workload 000"
}
