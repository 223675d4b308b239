# SPDX-License-Identifier: GPL-2.0-only
# The bill: hooks, filters, payers and time per run, on a real kernel. These assert on shares of the
# workload's own samples, which a busy machine does not change. bench/truth.sh has the timed checks.
. "$TESTS/hooked.sh"

# Guests are slow, and so take fewer samples for longer.
RATE=3989 LENGTH=0.5
[ -z "${PERF_BPF_GUEST:-}" ] || RATE=499 LENGTH=3

# record [OPTION...]: into perf.data, and its table with details into "out".
record() {
	perf-bpf record -q -a -F $RATE "$@" -- sleep $LENGTH
	perf-bpf progs -i perf.data -v --format json >out 2>warnings
}

samples_of() {
	perf-bpf report --stdio -n -g none --no-children -s comm 2>warnings |
		awk -v comm="$1" '$3 == comm { sum += $2 } END { print sum + 0 }'
}

# assert_part HOOK FILTER LOW HIGH: the row's samples by FILTER, in percent of the workload's.
assert_part() {
	assert_between "$(bill_of "$1" out "100 * ($2) / $(samples_of hooked)")" "$3" "$4" "$2 of $1"
}

assert_adds_up() {
	assert_eq "$(jq '[.programs[] | select(.bill_percent) |
		.bill_percent - .total_percent - (.hook_percent // 0),
		.bill_percent - ([.payers[].bill_percent] | add // 0) | fabs] | max < 0.01' out)" true 'the sums'
}

test_a_uprobe_is_billed_for_its_traps() {
	also_in_guest
	prepare_for_hooks
	start_hooked call uprobe uprobe_idle
	record
	assert_part uprobe .hook 80 100
	assert_part uprobe .total 0 15
	assert_eq "$(jq '[.programs[] | select(.name == "on_uprobe_idle").hook] | add // 0' out)" 0 'the idle probe'
	assert_grep 'single-stepped|trap' <(bill_of uprobe out .advice)
	assert_adds_up

	perf-bpf progs -i perf.data >text
	assert_grep '^% of one CPU$' text
	assert_grep '^ *BILL +HOOK +TOTAL' text
	assert_grep on_uprobe <(sed -n 3p text)
}

test_programs_on_one_hook_share_it() {
	prepare_for_hooks
	start_hooked call uprobe uprobe_2
	record
	assert_part uprobe .hook 38 51
	assert_part uprobe_2 .hook 38 51
}

test_only_the_stepped_uprobe_pays_for_single_steps() {
	local steps='[.hook_parts[] | select(.name == "uprobe single step").hook] | add // 0'

	prepare_for_hooks
	start_hooked call_both uprobe uprobe_push
	record
	assert_part uprobe "$steps" 10 100
	assert_part uprobe_push "$steps" 0 0
	assert_part uprobe_push .hook 0.2 60
}

test_a_return_probe() {
	also_in_guest 6.12
	prepare_for_hooks
	start_hooked call uretprobe
	record
	assert_part uretprobe .hook 75 100
}

test_a_recording_by_perf_has_the_bill_too() {
	local perf

	need_perf
	prepare_for_hooks
	start_hooked call_push uprobe_push
	for perf in "${PERFS[@]}"; do
		"$perf" record -q -a -g --all-cgroups -- sleep 0.3
		perf-bpf progs -i perf.data --format json >out 2>warnings
		assert_part uprobe_push .hook 70 100
		assert_eq "$(bill_of uprobe_push out '.payers[0].cgroup')" "${CGROUP#"$CGROUP_ROOT"}"
	done
}

test_a_hook_that_is_only_perfs_is_not_billed() {
	prepare_for_hooks
	start_hooked access uprobe_idle sys_exit
	in_background perf-bpf stat -a -e kmem:kmem_cache_free -o counts
	record
	perf-bpf report --stdio -g none --no-children -s hook,sym >text 2>warnings
	assert_grep ' - +\[k\] perf_trace_kmem_cache_free' text
	assert_no_grep ' tracepoint dispatch' text
}

test_a_system_call_tracepoint_slows_other_calls_too() {
	also_in_guest
	prepare_for_hooks
	start_hooked getuid sys_enter
	record
	assert_part sys_enter '.hook_parts[] | select(.name | startswith("slow path")).hook' 2 60
	assert_eq "$(bill_of sys_enter out '.slowed[0].process')" hooked
	assert_grep fentry <(bill_of sys_enter out .advice)
	assert_adds_up
}

# check_hook WORK HOOK PART: the hook has samples, and most of them are in that part of it.
check_hook() {
	start_hooked "$1" "$2"
	record
	stop "$PID"
	assert_part "$2" .hook 0.2 90
	assert_grep "$3" <(bill_of "$2" out '.hook_parts | max_by(.hook).name')
	assert_adds_up
}

test_tracepoints_and_dispatchers() {
	prepare_for_hooks
	check_hook getppid sys_enter 'system call entry'
	check_hook getppid btf_sys_exit 'raw tracepoint|slow path'
	check_hook access tracepoint '^tracepoint'
	check_hook access raw_tp 'raw tracepoint'
	check_hook getsockopt cgroup_sockopt cgroup
	check_hook packet tc '^tc'
	check_hook packet xdp XDP
}

test_kprobes_and_trampolines() {
	need_guest
	prepare_for_hooks
	check_hook getppid kprobe kprobe
	assert_grep fentry <(bill_of kprobe out .advice)
	check_hook getppid kretprobe kprobe
	check_hook getppid fexit trampoline
	assert_eq "$(jq '[.programs[] | select(.type == "trampoline")] | length' out)" 0 "trampolines' own rows"
	check_hook getpgid lsm trampoline
}

test_filters_have_rows() {
	also_in_guest 6.12
	prepare_for_hooks
	start_hooked getppid seccomp
	record
	stop "$PID"
	assert_part seccomp .total 10 95
	assert_eq "$(bill_of seccomp out '"\(.id) \(.loader_cgroup) \(.payers[0].cgroup)"')" \
		"null ${CGROUP#"$CGROUP_ROOT"} ${CGROUP#"$CGROUP_ROOT"}"
	assert_eq "$(jq '[.programs[] | keys] | unique | length' out)" 1 'kinds of row'

	start_hooked packet socket_filter
	record
	assert_part socket_filter .total 0.5 60
	assert_eq "$(bill_of socket_filter out '"\(.hook_percent) \(.payers[0].cgroup)"')" 'null [softirq]'
}

test_payers_are_pods_and_containers() {
	local pod=0f3a1c2e-1111-2222-3333-444455556666 container path

	container=$(printf 'ab12%.0s' {1..16})
	prepare_for_hooks
	path=${CGROUP#"$CGROUP_ROOT"}/kubepods-burstable-pod${pod//-/_}.slice
	make_cgroup "$path"
	path+=/cri-containerd-$container.scope
	make_cgroup "$path"
	start_hooked call uprobe
	record
	assert_eq "$(bill_of uprobe out '.payers[0] | "\(.cgroup) \(.container) \(.pod)"')" "$path $container $pod"

	perf-bpf progs -i perf.data --group-by payer >text
	assert_grep "pod ${pod:0:8}, container ab12ab12ab12$" <(sed -n 3p text)
	perf-bpf progs -i perf.data --group-by payer --format json >payers
	assert_between "$(jq '([.programs[].bill_percent] | add) - .all_percent | fabs' payers)" 0 0.2 'the difference'
	perf-bpf report --stdio -g none -s cgroup >text 2>warnings
	assert_grep " $path *$" text
}

test_perf_agrees_on_each_cgroups_samples() {
	local perf

	need_perf
	prepare_for_hooks
	start_hooked getppid
	record
	by_cgroup() {
		"$1" report --stdio -n -g none --no-children -s cgroup 2>warnings | awk '/^ *[0-9.]+%/ { print $2, $3 }' | sort
	}
	by_cgroup perf-bpf >ours
	assert_grep perf-bpf-test ours
	for perf in "${PERFS[@]}"; do
		by_cgroup "$perf" | diff ours -
	done
}

test_a_softirq_is_nobodys_task() {
	prepare_for_hooks
	start_hooked -r 300 packet xdp tc
	record
	assert_eq "$(bill_of xdp out '[.payers[].cgroup] | join(" ")')" '[softirq]'
	assert_eq "$(bill_of tc out '.payers[0].cgroup')" "${CGROUP#"$CGROUP_ROOT"}"
}

test_a_cgroup_is_not_billed_for_the_runs_of_another() {
	prepare_for_hooks
	start_hooked -r 1000 getppid raw_sys_enter
	make_cgroup "/perf-bpf-test-idle-$$"
	# shellcheck disable=SC2016 # the inner shell expands it
	in_background bash -c 'echo $$ >"$0/cgroup.procs"; while :; do :; done' "$CGROUP"
	perf-bpf record -q -a -G "${CGROUP#"$CGROUP_ROOT"}" --run-stats -- sleep 0.5
	perf-bpf progs -i perf.data --all --format json >out
	assert_between "$(bill_of raw_sys_enter out .bill_percent)" 0 1 'the bill'
	assert_between "$(bill_of raw_sys_enter out '.runs / .counted_runs')" 0 0.02 "the group's part of the runs"
}

test_a_command_is_not_billed_for_what_another_process_loads() {
	prepare_for_hooks
	in_background perf-bpf record -q --run-stats -- sh -c 'touch started; while [ ! -e done ]; do sleep 0.05; done'
	local recorder=$!
	eventually test -e started
	start_hooked -r 1000 test_run tc
	sleep 0.5
	touch 'done'
	wait $recorder
	perf-bpf progs -i perf.data --all --format json >out
	assert_between "$(bill_of tc out .counted_runs)" 1 1e12 'the runs'
	assert_eq "$(bill_of tc out .bill_percent)" 0 'the bill'
}

test_every_command_has_the_same_hook() {
	local hook total options

	prepare_for_hooks
	start_hooked call_push uprobe_push
	record
	hook=$(bill_of uprobe_push out .hook) total=$(bill_of uprobe_push out .total)

	assert_eq "$(perf-bpf report -s bill --no-children --format json 2>warnings |
		jq ".events[0].rows[] | select(.bill_id == ${ID[uprobe_push]}).samples")" $((hook + total)) report
	for options in '' --prog=on_uprobe_push; do
		assert_eq "$(perf-bpf export --bpf-only $options | awk '/^\[hook of on_uprobe_push\]/ { sum += $NF } END { print sum }')" \
			"$hook" "export $options"
		assert_eq "$(perf-bpf diff perf.data perf.data $options --format json | jq "$(jq .samples out) as \$all |
			.changes[] | select(.prog == \"on_uprobe_push\").new_hook_percent * \$all / 100 | round")" "$hook" "diff $options"
	done
}

test_top_has_the_bill() {
	prepare_for_hooks
	start_hooked call uprobe
	start_hooked getppid seccomp
	perf-bpf top --stdio -d 0.5 -n 1 --format json >out
	assert_between "$(bill_of uprobe out '.hook / (.hook + .total)')" 0.8 1
	assert_eq "$(bill_of seccomp out '.payers[0].cgroup')" "${CGROUP#"$CGROUP_ROOT"}"
}

test_statistics_are_on_for_a_small_part_of_the_time() {
	prepare_for_hooks
	start_hooked -r 200 getppid raw_sys_enter
	perf-bpf record -a -- sleep 1 2>said
	assert_grep 'measuring cost about [0-9.]+% of one CPU' said
	perf-bpf progs -i perf.data --format json >out
	assert_between "$(jq '.run_stats_seconds / .seconds' out)" 0.005 0.45 'the part'
	assert_between "$(jq .clock_ns out)" 1 1e5 "the clock's time"
	assert_between "$(bill_of raw_sys_enter out '.ns_per_run / (.run_ns / .runs)')" 0.01 0.999 'what is left of a run'
	assert_grep '^Measuring cost (about|at least) [0-9.]+% of one CPU' <(perf-bpf progs -i perf.data)
}

test_a_chains_time_is_split_among_its_programs() {
	prepare_for_hooks
	start_hooked -r 500 -c 1500 access caller callee
	record --run-stats
	assert_between "$(bill_of callee out ".ns_per_run / $(bill_of caller out .ns_per_run)")" 2.2 4.2 'callee over caller'
	assert_between "$(bill_of caller out "(.ns_per_run + $(bill_of callee out .ns_per_run)) / .chain_ns_per_run")" 0.999 1.001
}

test_a_program_that_only_statistics_saw_is_exported() {
	prepare_for_hooks
	start_hooked -r 3000 fault perf_event
	record -e cpu-clock --run-stats
	assert_eq "$(bill_of perf_event out .total_from)" run_stats
	perf-bpf export >folded 2>warnings
	assert_grep '^\[run statistics\];bpf_prog_[0-9a-f]{16}_on_perf_event [1-9][0-9]*$' folded
	perf-bpf export -o out.pb.gz 2>warnings
	assert_grep _on_perf_event <(zcat out.pb.gz | tr -c '[:print:]' '\n')
}
