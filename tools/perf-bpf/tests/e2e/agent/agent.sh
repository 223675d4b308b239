# SPDX-License-Identifier: GPL-2.0-only
# What the agent measures, serves and saves.
. "$TESTS/serving.sh"

CPU='program_cpu_seconds_total{name='

start_staged() {
	start_loader bpfrun "$STAGED" one_copy 600
}

assert_valid() {
	need promtool
	promtool check metrics <./metrics
}

test_metrics_have_programs_hooks_payers_and_maps() {
	prepare_for_hooks
	start_hooked call uprobe
	start_loader make-maps quarter:hash:1024:256:run=rewrites:rate=10 full:hash:64:64:load=inserts
	start_agent -F 997 --run-stats
	eventually has_reached 'program_hook_seconds_total{name="on_uprobe",type="kprobe",loader="hooked"}' 0.3
	assert_valid

	assert_between "$(metric 'program_runs_total{name="on_uprobe"')" 1000 1e9 runs
	assert_between "$(metric "payer_cpu_seconds_total{name=\"on_uprobe\",cgroup=\"${CGROUP#"$CGROUP_ROOT"}\"")" 0.29 100
	assert_eq "$(metric 'map_used_ratio{name="quarter",type="hash",loader="make-maps"}')" 0.25
	assert_eq "$(grep -E '^perf_bpf_map_trouble.name="(full|quarter)"' metrics)" \
		'perf_bpf_map_trouble{name="full",type="hash",loader="make-maps",trouble="full"} 1'
	assert_between "$(metric 'agent_cpu_seconds_total{part="process"}')" 0.001 60 'its own cost'
	assert_grep '^perf_bpf_lost_samples_total 0$' metrics
	assert_no_grep '[{,](id|pid)=|name="pbpf_' metrics
	stop_agent
}

# The kernel's count of the loader's CPU time is the truth, since it does nothing else.
test_counters_survive_reloads_and_never_go_back() {
	local round total=0 TIMEFORMAT='%U + %S'

	start_agent -F 997
	for round in 1 2 3; do
		{ time bpfrun "$STAGED" one_copy 0.6 >ids; } 2>used
		total="$total + $(cat used)"
		sleep 0.1
		scrape
		grep '^perf_bpf_[a-z_]*_total' metrics >"counters.$round"
	done
	assert_eq "$(grep -c "^perf_bpf_$CPU\"one_copy\",type=\"sched_cls\",loader=\"bpfrun\"} " metrics)" 1 series
	assert_between "$(awk "BEGIN { print $(metric "$CPU\"one_copy\"") / ($total) }")" 0.6 1.2 'its part of the CPU time'
	assert_empty <(awk '{ value = $NF; $NF = "" } value < last[$0] + 0; { last[$0] = value }' counters.[123])
	stop_agent
}

test_series_past_the_limit_are_summed() {
	start_agent -F 997 --max-series 0
	start_staged
	start_loader make-maps one:hash:64:16 two:hash:64:8
	eventually has_reached "$CPU\"other\",type=\"other\",loader=\"other\"}" 0.1
	eventually has_reached 'map_used{name="other"' 24
	assert_no_grep 'name="[^o]' metrics
	assert_valid
	stop_agent
}

test_names_stay_text() {
	local name=$'a"b\\c\n\xff\e} 1'

	ln -s "$(command -v bpfrun)" "$name"
	start_loader "./$name" "$STAGED" one_copy 600
	start_agent -F 997
	eventually has_reached "$CPU\"one_copy\"" 0.01
	assert_valid
	assert_grep 'name="one_copy",type="sched_cls",loader="a\\"b\\\\c' metrics
	assert_no_grep $'[\e\xff]' metrics
	stop_agent
}

pprof() {
	go tool pprof -symbolize=none -nodefraction=0 "$@" 2>pprof.err
}

has_stages() {
	pprof -top -lines "$URL/debug/pprof/profile?seconds=1" >top && grep -q '(inline)' top
}

test_pprof_fetches_lines_and_stages() {
	go tool -n pprof >/dev/null 2>&1 || skip "Go's pprof is not installed"
	start_staged
	start_agent -F 997
	eventually has_stages
	assert_grep '^Type: cpu$' top
	assert_grep '^Duration: (1(\.[0-9]+)?|[2-9].*)s' top
	assert_grep ' spin .*staged.bpf.c:[0-9]+ \(inline\)' top

	get '/debug/pprof/profile?seconds=0.3' >profile
	pprof -raw profile >raw
	assert_grep '^samples/count.* cpu/nanoseconds' raw
	assert_no_grep '0xffff|idle|do_syscall' raw
	stop_agent

	start_agent -F 997 --kernel-stacks --addresses
	get '/debug/pprof/profile?seconds=0.3' >profile
	assert_grep '0xffff.*(do_syscall|el0_svc)' <(pprof -raw profile)
	stop_agent
}

test_a_signal_saves_the_last_moments() {
	need_perf
	start_agent -F 997 -o kept.data
	start_staged
	eventually has_reached "$CPU\"one_copy\"" 0.3
	stop "$PID"
	save
	stop_agent

	assert_eq "$(stat -c %a kept.data)" 600
	perf-bpf progs -i kept.data --prog one_copy --format json >out
	assert_eq "$(jq -r '.programs[0].loader' out)" bpfrun
	assert_between "$(jq '.programs[0].total' out)" 250 100000 samples
	assert_grep 'staged.bpf.c' <(perf-bpf annotate -i kept.data one_copy)
	assert_grep 'bpf_prog_.*_one_copy' <("${PERFS[-1]}" report -i kept.data --stdio -g none 2>perf.err)
}

test_old_samples_are_dropped() {
	start_agent -F 997 --keep 1s
	bpfrun "$STAGED" one_copy 0.2 >ids
	for _ in 1 2 3 4 5 6; do
		scrape
		sleep 0.3
	done
	save
	perf-bpf script >samples
	assert_no_grep one_copy samples
	assert_between "$(metric "$CPU\"one_copy\"")" 0.001 1 'its counter'
	stop_agent
}

test_a_full_disk_loses_nothing() {
	enter_namespaces
	ip link set lo up
	mkdir disk
	mount -t tmpfs -o size=16m tmpfs disk
	start_agent -o disk/perf.data
	save
	cp disk/perf.data first.data
	cat /dev/zero >disk/filling 2>full || true

	save
	assert_grep 'No space left' agent.log
	cmp first.data disk/perf.data
	assert_eq "$(cd disk && echo *)" 'filling perf.data'
	scrape
	assert_eq "$(metric agent_failed_saves_total)" 1

	rm disk/filling
	save
	perf-bpf report -i disk/perf.data --stats >stats
	stop_agent
}

has_cpus() {
	scrape && [ "$(metric cpus)" = "$1" ]
}

test_cpus_may_come_and_go() {
	need_any_guest
	ip link set lo up
	at_exit 'chcpu --enable 1'
	chcpu --disable 1
	start_agent
	for _ in 1 2; do
		chcpu --enable 1
		eventually has_cpus 2
		start_loader taskset -c 1 bpfrun "$STAGED" one_copy 600
		scrape
		eventually has_reached "$CPU\"one_copy\",type=\"sched_cls\",loader=\"bpfrun\"}" "$(metric "$CPU\"one_copy\"") + 0.5"
		stop "$PID"

		# It is back before the agent can see it gone, and its events are dead all the same.
		chcpu --disable 1
	done
	eventually has_cpus 1
	stop_agent
}
