# SPDX-License-Identifier: GPL-2.0-only
# What it costs to leave top running, and to find out where many programs are attached.
# shellcheck source=../tests/zoo.sh
. "$TESTS/zoo.sh"

terminal() {
	tmux -u -f /dev/null -S "$PWD/top.socket" "$@"
}

has_a_table() {
	terminal capture-pane -p | grep -q 'All BPF'
}

# start_top OPTION...: on a terminal. Sets TOP.
start_top() {
	need tmux
	terminal new-session -d -x 160 -y 50 "exec perf-bpf top $*"
	at_exit 'terminal kill-server'
	eventually has_a_table
	TOP=$(terminal display -p '#{pane_pid}')
}

bench_cpu_with_1000_programs() {
	start_zoo crowd 1000
	start_zoo two_maps:run steady:run on_sched_switch
	start_top
	target 'percent of a CPU' "$(percent_of_a_cpu "$TOP" 30)" '< 2'
	terminal send-keys i
	figure 'with the idle ones listed' "$(percent_of_a_cpu "$TOP" 10)"
	terminal send-keys Enter
	figure 'with a program open' "$(percent_of_a_cpu "$TOP" 10)"
}

churn() {
	while :; do
		zoo 0.05 crowd 20
		zoo 0.05 two_maps:run
	done >/dev/null
}

# At 20 times the default pace, so the 40 s that it is watched for stand for 13 minutes.
bench_memory_under_churn() {
	local before
	start_zoo crowd 1000
	start_top -d 0.1
	in_background churn
	sleep 20
	before=$(memory_of "$TOP")
	sleep 40
	figure 'MiB after 200 intervals' "$before"
	target 'growth over 400 more' "$(memory_of "$TOP") / $before" '< 1.1'
}

bench_finding_attach_points() {
	local count
	for count in 1000 10000; do
		start_zoo crowd "$count"
		measure "progs, $count programs" perf-bpf progs --all -- true
		stop "$PID"
	done
	target 'CPU for ten times as many' "${CPU[progs, 10000 programs]} / ${CPU[progs, 1000 programs]}" '<= 10'
}
