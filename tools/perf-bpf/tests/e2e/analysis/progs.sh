# SPDX-License-Identifier: GPL-2.0-only
# progs: on recordings by perf, and live on programs whose hooks and costs are known.
. "$TESTS/zoo.sh"

hot() {
	perf-bpf progs -i "$FIXTURES/hot-$1.data" --kallsyms "$FIXTURES/hot-$1.kallsyms.gz" "${@:2}"
}

look() {
	perf-bpf progs -d 0.1 -F 99 --all --format json "$@"
}

test_recordings_by_perf_have_the_right_samples_and_line() {
	local arch

	for arch in amd64 arm64 s390x; do
		hot "$arch" --format json -v >out
		assert_eq "$(jq -r '.programs[].lines[] | select(.self > 0) | [.function, .line, .self] | @tsv' out | sort)" \
			"$(awk -F '\t' -v OFS='\t' 'NR > 1 && $4 { print $1, $3, $4 }' "$FIXTURES/hot-$arch.lines.tsv" | sort)"
		assert_eq "$(jq -c '[.programs[] | select(.id) | [.name, .type, .runs, .attach]]' out)" \
			'[["classify_packets_with_a_long_name","xdp",null,[]],["tail_stage","xdp",null,[]]]'
		assert_eq "$(jq '.programs[0] | ([.lines[].total] | add) == .total' out)" true
		assert_eq "$(jq -c '[.programs[0].functions[].name] | sort' out)" \
			'["classify_packets_with_a_long_name","heavy","light"]'
	done
	hot amd64 >out
	assert_grep '^ *~69\.9% +~0\.1% +69\.8% +32\.1% .* classify_packets_with_a_long_name .* hot\.bpf\.c:58$' out
	assert_eq "$(tail -n 1 out)" "All BPF: 79.7% of the machine's 1 CPU (3.1 s, 2871 samples)"
}

test_csv_has_the_same_rows_and_keys_as_json() {
	hot amd64 --format json >out.json
	hot amd64 --format csv >out.csv
	assert_eq "$(tail -n +2 out.csv | cut -d , -f 2,6)" \
		"$(jq -r '.programs[] | "\(.name),\(.total)"' out.json)"
	assert_eq "$(jq --arg keys "$(head -n 1 out.csv)" '($keys | split(",")) - (.programs[0] | keys)' -c out.json)" '[]'
}

test_recordings_of_several_hosts_merge_by_name() {
	local -a inputs=(-i "$FIXTURES/hot-amd64.data" -i "$FIXTURES/hot-arm64.data" -i "$FIXTURES/maps-old.data")
	local i

	for i in 1 3 5; do
		perf-bpf progs -i "${inputs[i]}" --format json
	done | jq -s . >apart
	perf-bpf progs "${inputs[@]}" --format json >merged

	assert_eq "$(jq -c '[.programs[] | select(.ids != []) | [.name, .total]] | sort' merged)" \
		"$(jq -c '[.[].programs[] | select(.id)] | group_by(.name) | map([.[0].name, (map(.total) | add)])' apart)"
	assert_between "$(jq --slurpfile apart apart '.programs[0].total_percent /
		($apart[0] | (.[:2] | map(.programs[0].total_percent * .seconds) | add) / (map(.seconds) | add))' merged)" 0.999 1.001
	refuses 'give -i only once' perf-bpf progs "${inputs[@]}" -v
}

# As after record --switch-output.
test_a_program_in_several_recordings_stays_one_program() {
	local old=$FIXTURES/maps-old.data
	local same='[.id, .ids, .attach, .loader_pid, .total_percent, .runs_per_second, .hottest_line]'

	perf-bpf progs -i "$old" --format json >once
	perf-bpf progs -i "$old" -i "$old" --format json >twice
	assert_eq "$(jq -c ".programs[0] | $same + [.total, .runs]" twice)" \
		"$(jq -c ".programs[0] | $same + [2 * .total, 2 * .runs]" once)"

	# Another boot gave the same id to the same code.
	perf-bpf progs -i "$old" -i "$FIXTURES/maps-again.data" -i "$old" --prog two_maps >out
	assert_grep ' 2x +two_maps ' out
	perf-bpf progs -i "$old" -i "$FIXTURES/maps-again.data" -i "$old" --prog two_maps --group-by id >out
	assert_eq "$(grep -c ' two_maps ' out)" 2 rows
}

test_recordings_of_different_things_do_not_merge() {
	refuses 'hot-amd64.data and .*sched-amd64.data measure different things' \
		hot amd64 -i "$FIXTURES/sched-amd64.data"
}

# The machine's cpuinfo says 1.6 GHz, and it ranges from 0.8 to 2.3.
test_real_cycles_become_time() {
	need_corpus
	perf-bpf progs -i "$CORPUS/forkexit-3.8.data" >out 2>said
	assert_between "$(sed -n 's/^All BPF: .* 4 CPUs .* at about \(.*\) GHz)$/\1/p' out)" 0.8 2.3 GHz
	assert_empty said
}

test_what_a_recording_lacks_is_said() {
	perf-bpf progs -i "$FIXTURES/kptr-restrict-2.data" >out
	assert_grep ' tail_stage .*\(code withheld\)$' out

	printf '%s\n' 'ksymbol ffffffffc0000000 100 bpf_prog_0123456789abcdef_gone' 'sample 1 ffffffffc0000000' |
		forge perf.data
	perf-bpf progs -i perf.data --prog 0123456789abcdef >out
	assert_grep ' gone .*\(no line info\)$' out
	assert_grep '^BILL, HOOK and TOTAL need call chains' out
}

test_a_recording_of_tracepoints_does_not_pass_for_an_idle_machine() {
	perf-bpf progs -i "$FIXTURES/sched-amd64.data" >out
	assert_grep "^The shares are of the event's count; .* cpu-clock" out
}

test_a_name_that_matches_nothing_is_not_passed_over() {
	hot amd64 --prog tail_stage,typo >out 2>err
	assert_grep ' tail_stage ' out
	assert_grep 'warning: no program matches --prog typo' err
	hot amd64 -i "$FIXTURES/maps-old.data" --prog tail_stage,two_maps >out 2>err
	assert_empty err
}

test_bad_requests_are_refused() {
	refuses 'no program matches --prog nothing' hot amd64 --prog nothing
	refuses 'leave out -d' hot amd64 -d 1
	refuses 'leave out the command' hot amd64 -- true
	refuses 'leave out --group-by' hot amd64 -v --group-by name
	refuses 'use --format json' hot amd64 -v --format csv
	refuses 'group-by' hot amd64 --group-by colour
	refuses 'give -o a file' perf-bpf progs -o -
	refuses 'cannot open' perf-bpf progs -i missing
}

test_without_privilege_it_says_what_is_needed() {
	local command
	need_root
	need setpriv
	for command in progs top; do
		refuses 'cannot look at BPF programs: .*(root|CAP_SYS_ADMIN)' \
			setpriv --bounding-set -all --inh-caps -all perf-bpf "$command"
	done
}

test_a_command_is_measured_and_gives_its_status() {
	local status=0
	need_root

	perf-bpf progs --run-stats --format json -- sh -c 'zoo 0.5 steady:run; exit 7' >out 2>said || status=$?
	assert_eq "$status" 7 status
	read_ids said
	assert_eq "$(field out steady '[.loader, .loader_role, .loader_uid, .runs > 0, .total > 0]' | jq -c .)" \
		'["zoo","loader",0,true,true]'
	refuses 'no-such-command' perf-bpf progs -- ./no-such-command
}

test_tracing_hooks_are_found() {
	enter_namespaces
	cp "$(command -v zoo)" traced
	start_zoo on_tracepoint on_raw_tp a_name_longer_than_fifteen on_iterator on_perf_event:clock \
		"on_uprobe:uprobe:$PWD/traced"
	look >out

	assert_attached out on_tracepoint 'tp sys_enter_getppid'
	assert_attached out on_raw_tp 'raw_tp task_rename'
	assert_attached out a_name_longer_than_fifteen 'tp_btf task_newtask'
	assert_attached out on_iterator 'iter task'
	assert_attached out on_uprobe "uprobe $PWD/traced:main"
	[[ $(field out on_perf_event '.attach[0]') =~ ^perf_(event cpu-clock|link)$ ]] ||
		fail "on_perf_event is on $(field out on_perf_event .attach)"
	assert_eq "$(field out a_name_longer_than_fifteen .name)" a_name_longer_than_fifteen
	assert_eq "$(field out on_raw_tp '"\(.loader) \(.loader_pid) \(.loader_role)"')" "zoo $PID holder"
	assert_eq "$(field out on_raw_tp .loader_cgroup)" "$(sed -n 's/^0:://p' /proc/self/cgroup)"

	start_zoo "on_tracepoint:ioctl:$(cat /sys/kernel/tracing/events/syscalls/sys_enter_getpgid/id)"
	look >out
	assert_attached out on_tracepoint 'tp sys_enter_getpgid'
	assert_eq "$(field out on_tracepoint .loader_pid)" "$PID"
}

test_network_hooks_are_found_in_every_namespace() {
	local inode
	enter_namespaces
	ip netns add blue
	ip link add v0 type veth peer name v1 netns blue
	start_zoo on_xdp:xdp:v0 on_devmap:devmap:v0 on_tc:pin:/sys/fs/bpf/tc \
		on_sk_lookup:linkto:/run/netns/blue on_sk_msg:sockmap:sockets
	nsenter --net=/run/netns/blue tc qdisc add dev v1 clsact
	nsenter --net=/run/netns/blue tc filter add dev v1 egress bpf da pinned /sys/fs/bpf/tc
	look >out

	assert_attached out on_xdp 'xdp v0'
	assert_attached out on_devmap 'xdp_devmap ports[2]'
	assert_attached out on_tc 'tc v1 egress (netns blue)'
	assert_attached out on_sk_lookup 'sk_lookup (netns blue)'
	assert_attached out on_sk_msg 'sk_msg_verdict sockets'

	# From outside, ours has no name and only its processes lead to it.
	inode=$(stat -Lc %i /proc/self/ns/net)
	unshare --net perf-bpf progs -d 0.1 --all --format json >out
	assert_attached out on_xdp "xdp v0 (netns $inode)"
}

test_tcx_is_found() {
	enter_namespaces
	ip link add v0 type veth peer name v1
	zoo 0 on_tcx:tcx:v0 >/dev/null || skip "this kernel has no tcx"
	start_zoo on_tcx:tcx:v0
	look >out
	assert_attached out on_tcx 'tcx v0 egress'
}

test_cgroup_hooks_are_found() {
	local name=perf-bpf-test-$$
	enter_namespaces
	mkdir cgroups
	mount -t cgroup2 cgroup2 cgroups
	mkdir "cgroups/$name"
	at_exit "rmdir cgroups/$name"

	start_zoo "on_cgroup:cgroup:cgroups/$name" "on_connect:linkto:cgroups/$name"
	look >out
	assert_attached out on_cgroup "cgroup_inet_egress /$name"
	assert_attached out on_connect "cgroup_inet4_connect /$name"
}

test_pins_outlive_their_loader_and_select_programs() {
	enter_namespaces
	mkdir /sys/fs/bpf/deep
	zoo 0 on_tc:pin:/sys/fs/bpf/deep/prog on_raw_tp:pinlink:/sys/fs/bpf/link >ids
	read_ids ids
	look >out
	assert_eq "$(field out on_tc '"\(.pinned[0]) \(.loader)"')" '/sys/fs/bpf/deep/prog null'
	assert_eq "$(field out on_raw_tp '"\(.pinned[0]) \(.attach[0])"')" '/sys/fs/bpf/link raw_tp task_rename'

	perf-bpf progs -d 0.1 --prog /sys/fs/bpf/link --format json >out
	assert_eq "$(jq -c '[.programs[].id]' out)" "[${ID[on_raw_tp]}]"
}

test_programs_and_maps_agree_with_bpftool() {
	local map
	need_root
	bpftool version >/dev/null || skip "bpftool is not installed"
	start_zoo two_maps:none
	perf-bpf progs -d 0.1 --prog "${ID[two_maps]}" -v --format json >out

	assert_eq "$(field out two_maps '[.name, .tag, .type, ([.maps[].id] | sort)]' | jq -c .)" \
		"$(bpftool -j prog show id "${ID[two_maps]}" | jq -c '[.name, .tag, .type, (.map_ids | sort)]')"
	for map in $(field out two_maps '.maps[].id'); do
		assert_eq "$(field out two_maps ".maps[] | select(.id == $map)" |
			jq -c '[.name, .type, .key_size, .value_size, .max_entries, .memory_bytes]')" \
			"$(bpftool -j map show id "$map" |
				jq -c '[.name, .type, .bytes_key, .bytes_value, .max_entries, .bytes_memlock]')"
	done
}

test_idle_programs_show_only_with_all() {
	start_zoo on_tc:none
	perf-bpf progs -a -d 0.1 --format json >out
	assert_eq "$(field out on_tc .id)" ''
	look >out
	assert_eq "$(field out on_tc '"\(.total) \(.runs) \(.ns_per_run)"')" '0 null null'

	# Only statistics that were on throughout show that it never ran.
	perf-bpf progs -d 0.1 --all --run-stats --format json >out
	assert_eq "$(field out on_tc '"\(.total) \(.runs) \(.ns_per_run)"')" '0 0 null'
}

test_twins_stay_apart_unless_grouped() {
	local first key
	start_zoo steady:run
	first=${ID[steady]}
	start_zoo steady:run
	perf-bpf progs -d 0.5 --run-stats -o perf.data --prog "$first,${ID[steady]}" --format json >apart
	assert_eq "$(jq -c '[.programs[] | select(.total > 0) | .id] | sort' apart)" "[$first,${ID[steady]}]"
	assert_eq "$(jq '[.programs[].tag] | unique | length' apart)" 1

	for key in name tag loader type; do
		perf-bpf progs -i perf.data --prog "$first,${ID[steady]}" --group-by "$key" --format json >out
		assert_eq "$(jq -c '.programs[] | [.id, (.ids | sort), .name, .loader, .loader_pid, .total, .runs]' out)" \
			"$(jq -c '.programs | [null, (map(.id) | sort), "steady", "zoo", null, (map(.total) | add), (map(.runs) | add)]' apart)"
	done
}

test_a_tail_call_names_its_caller_and_counts_once() {
	start_zoo tail_caller:run tail_callee:slot:jumps
	perf-bpf progs -d 0.5 --run-stats --format json >out
	assert_attached out tail_callee "tail_call jumps[2] from tail_caller#${ID[tail_caller]}"
	assert_eq "$(field out tail_callee '"\(.runs) \(.total > 20)"')" 'null true'
	assert_eq "$(field out tail_caller '.runs > 0')" true
	assert_between "$(field out tail_caller '.total // 0')" 0 "$(field out tail_callee '.total / 10')"
}

# The iterator reads an array in pieces, of 4,096 slots or 64 programs at the most.
test_every_slot_of_a_large_program_array_is_found() {
	local -a slots
	need bpftool
	mapfile -t slots < <(printf '%s\n' 0 63 64 {1000..1200} 4095 4096 30000 65534)
	start_tail_calls 65535 "${slots[@]}"
	look -v --prog "${ID[callee]}" >out

	assert_eq "$(field out callee '.attach[]' | sed 's/^tail_call calls\[\([0-9]*\)\] .*/\1/' | xargs)" "${slots[*]}"
	assert_eq "$(field out callee '.maps[] | [.name, .type, .key_size, .value_size, .max_entries] | @tsv')" \
		"$(bpftool -j map show id "${ID[array]}" | jq -r '[.name, .type, .bytes_key, .bytes_value, .max_entries] | @tsv')"
	assert_between "$(field out callee ".maps[0].memory_bytes / $(bpftool -j map show id "${ID[array]}" | jq .bytes_memlock)")" \
		0.99 1.01 "our size over bpftool's"
}

# As in Cilium, every stage may call every other, itself included.
test_a_web_of_tail_calls_names_its_entry_first() {
	local entry
	need_root
	need clang
	cat >web.c <<-'END'
		#include <linux/bpf.h>
		#include <bpf/bpf_helpers.h>
		int one(void *), two(void *), three(void *), four(void *);
		struct {
			__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
			__uint(max_entries, 4);
			__type(key, __u32);
			__array(values, int(void *));
		} stages SEC(".maps") = { .values = { one, two, three, four } };
		#define STAGE(name, next) SEC("tc") int name(void *skb) { bpf_tail_call(skb, &stages, next); return 0; }
		STAGE(entry, 0) STAGE(one, 1) STAGE(two, 2) STAGE(three, 3) STAGE(four, 0)
	END
	clang -target bpf -O2 -g -idirafter "/usr/include/$(cc -print-multiarch)" -c web.c
	in_background bpfrun web.o entry 600 >ids
	eventually grep -qx ready ids
	read_ids <(awk 'NF == 2 { print $2, $1 }' ids)
	perf-bpf progs -d 0.5 --prog "$(awk 'NF == 2 { print $1 }' ids | paste -sd ,)" --format json >out

	entry=${ID[entry]}
	assert_attached out four "tail_call stages[3] from entry#$entry, one#${ID[one]}, two#${ID[two]} and 2 more"
	assert_eq "$(jq -c '[.programs[] | select(.runs).name]' out)" '["entry"]' "those with runs"
	assert_eq "$(field out entry .total_from)" samples "the stages' time must not look like the entry's, unseen"
	assert_between "$(field out entry .total)" 0 "$(jq '[.programs[].total] | add / 2' out)" "the entry's samples"
}

# The kernel's run time includes being preempted, so the program is put out of reach of that.
test_samples_and_run_time_agree_within_a_fifth() {
	start_zoo steady:run
	chrt -f -p 1 "$PID" || renice -n -20 -p "$PID"
	perf-bpf progs -d 1 -e cpu-clock --run-stats --format json >out
	stop "$PID"

	assert_eq "$(field out steady .total_from)" samples
	assert_between "$(field out steady ".total_percent / 100 * $(jq .seconds out) * 1e9 / .run_ns")" \
		0.8 1.2 "sampled time over run time"
}

test_the_dearer_of_two_maps_gets_the_cost_and_the_line() {
	local line
	line=$(grep -n 'lookup_elem(&wide' "$TESTS/tools/zoo.bpf.c" | cut -d : -f 1)
	start_zoo two_maps:run
	perf-bpf progs -d 1 -o perf.data --prog "${ID[two_maps]}" -v --format json >out

	assert_eq "$(field out two_maps '[.maps[].name] | join(" ")')" 'wide narrow'
	assert_eq "$(field out two_maps '.maps[0].total > 2 * .maps[1].total and .maps[1].total > 0')" true
	assert_eq "$(field out two_maps '.total > 2 * .self')" true "helpers count in the total"
	assert_eq "$(field out two_maps .hottest_line)" "zoo.bpf.c:$line"

	perf-bpf progs -i perf.data --prog "${ID[two_maps]}" -v >out
	assert_grep '% .*  wide +id [0-9]+, hash, 16 x \(480 \+ 8\) bytes' out
	assert_grep "% .*  zoo.bpf.c:$line +found .*&wide" out
	assert_grep '% .*  .*map_lookup_elem' out
}

test_a_hook_with_interrupts_off_is_never_zero() {
	start_zoo on_sched_switch
	perf-bpf record -q -a -e cpu-clock --no-run-stats -o without.data -- sleep 0.1
	perf-bpf progs -i without.data --prog "${ID[on_sched_switch]}" >out
	assert_grep '^ *\? +- +\? +- .*on_sched_switch.*\(not measurable\)$' out
	assert_grep '^\? runs with interrupts off.*without --no-run-stats' out
	assert_grep '^All BPF: at least' out
	perf-bpf progs -i without.data --format json >out
	assert_eq "$(field out on_sched_switch '"\(.self) \(.total) \(.total_percent) \(.runs)"')" 'null null null null'

	perf-bpf progs -d 0.1 -e cpu-clock --no-run-stats >out
	assert_grep 'leave out --no-run-stats' out

	perf-bpf record -q -a -e cpu-clock --run-stats -o with.data -- sleep 0.1
	perf-bpf progs -i with.data --prog "${ID[on_sched_switch]}" >out
	assert_grep '^ *\*[<0-9.]+% .*on_sched_switch' out
	assert_grep '^\* from run statistics' out

	perf-bpf annotate -i with.data "${ID[on_sched_switch]}" >out 2>err
	assert_grep 'on_sched_switch runs with interrupts off' err
	perf-bpf diff with.data with.data --prog "${ID[on_sched_switch]}" >out
	assert_grep '^noise +\+0\.0% +- +- +[0-9.]+ +[0-9.]+ +on_sched_switch' out
}

test_a_recording_has_programs_that_attach_and_go_during_it() {
	need_root
	perf-bpf record -q -a --run-stats -- zoo 1.5 on_raw_tp steady:run >ids
	read_ids ids
	perf-bpf progs -i perf.data --all --format json >out
	assert_attached out on_raw_tp 'raw_tp task_rename'
	assert_eq "$(field out steady '"\(.loader) \(.loader_role) \(.runs > 0)"')" 'zoo loader true'
}

test_perf_says_who_loaded_a_program_during_its_recording() {
	need_root
	need_perf
	"${PERFS[-1]}" record -q -a -g -e cpu-clock -- zoo 0.5 steady:run >ids
	read_ids ids
	perf-bpf progs -i perf.data --format json >out
	assert_eq "$(field out steady '"\(.name) \(.loader) \(.runs) \(.total > 0)"')" 'steady zoo null true'
}

tool_is_attached() {
	look | jq -e --argjson pid "$1" --arg hook "$2" \
		'any(.programs[]; .loader_pid == $pid and .attach == [$hook])' >/dev/null
}

make_load() {
	while :; do
		cat /etc/passwd
		ip netns exec blue bash -c 'echo packet >/dev/udp/10.9.0.1/9'
	done >/dev/null 2>&1
}

# Prints "LOADER HOOK" for each program that ran.
real_rows() {
	jq -r --argjson pids "[$2]" '.programs[] | select(.runs > 0) |
		select(IN(.loader_pid; $pids[]) or (.attach[0] // "" | startswith("xdp real0"))) |
		"\(.loader) \(.attach[0])"' "$1" | sort
}

test_real_tools_are_told_apart_live_and_after_they_have_gone() {
	local tool list
	local -a pids=()
	enter_namespaces
	for tool in opensnoop syscount runqlat bpftrace xdp-filter; do
		need "$tool"
	done

	ip netns add blue
	ip link add real0 type veth peer name real1 netns blue
	ip address add 10.9.0.1/24 dev real0
	ip -n blue address add 10.9.0.2/24 dev real1
	ip link set real0 up
	ip -n blue link set real1 up
	xdp-filter load real0
	for tool in opensnoop syscount runqlat; do
		in_background "$tool" >/dev/null
		pids+=("$PID")
	done
	in_background bpftrace -e 'tracepoint:syscalls:sys_enter_read { @[comm] = count(); }' >/dev/null
	pids+=("$PID")
	eventually tool_is_attached "${pids[0]}" 'tp sys_exit_openat'
	eventually tool_is_attached "${pids[1]}" 'tp sys_exit'
	eventually tool_is_attached "${pids[2]}" 'tp_btf sched_switch'
	eventually tool_is_attached "${pids[3]}" 'tp sys_enter_read'

	in_background make_load
	perf-bpf progs -d 2 -o perf.data --format json >live
	stop "$PID" "${pids[@]}"
	xdp-filter unload real0

	list=$(IFS=, && echo "${pids[*]}")
	real_rows live "$list" >rows
	assert_grep '^opensnoop tp sys_enter_openat$' rows
	assert_grep '^opensnoop tp sys_exit_openat$' rows
	assert_grep '^syscount tp sys_exit$' rows
	assert_grep '^runqlat tp_btf sched_switch$' rows
	assert_grep '^bpftrace tp sys_enter_read$' rows
	assert_grep '^null xdp real0' rows
	assert_eq "$(jq --argjson pid "${pids[2]}" '.programs[] |
		select(.loader_pid == $pid and .attach == ["tp_btf sched_switch"]) |
		.total_percent > 0 and .run_ns > 0' live)" true "runqlat's cost"
	assert_eq "$(jq '[.programs[] | select(.attach[0] // "" | startswith("xdp real0")) |
		select(.name | startswith("xdpfilt"))] | length' live)" 1 "xdp-filter's rows"

	perf-bpf progs -i perf.data --format json >later
	cmp live later
}

test_kprobes_trampolines_and_struct_ops_are_found() {
	need_guest
	start_zoo on_kprobe on_kretprobe on_fentry on_fexit on_lsm on_perf_event:clock \
		behind_trampoline:calls
	zoo-ops >ids
	read_ids ids
	look -d 1 -F 499 --run-stats >out

	assert_attached out on_kprobe 'kprobe do_unlinkat'
	assert_attached out on_kretprobe 'kretprobe do_unlinkat'
	assert_attached out on_fentry 'fentry do_unlinkat'
	assert_attached out on_fexit 'fexit do_unlinkat'
	assert_attached out on_lsm 'lsm file_open'
	assert_attached out zoo_ssthresh 'struct_ops tcp_congestion_ops.ssthresh (zoo_ops)'
	assert_eq "$(field out behind_trampoline '.runs > 0')" true
	assert_eq "$(field out behind_trampoline '.hook > 0')" true "the trampoline's time"
	if [ "$PERF_BPF_GUEST" = 6.1 ]; then
		assert_attached out on_perf_event 'perf_link'
	else
		assert_attached out on_perf_event 'perf_event cpu-clock'
	fi
}

test_a_program_behind_the_xdp_dispatcher_shows_its_device() {
	need_guest 6.12
	need xdp-filter
	enter_namespaces
	ip link add v0 type veth peer name v1
	xdp-filter load v0
	look >out
	jq -r '.programs[] | "\(.name) \(.attach[0])"' out >rows
	assert_grep '^xdp_dispatcher xdp v0$' rows
	assert_grep '^xdpfilt_alw_all xdp v0 via freplace (prog0|xdp_dispatcher) of xdp_dispatcher#[0-9]+$' rows
}
