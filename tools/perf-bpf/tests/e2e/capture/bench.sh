# SPDX-License-Identifier: GPL-2.0-only
# bench. How small a change it finds is a matter of time, so "make bench" checks that.
. "$TESTS/balancer.sh"

bench() {
	perf-bpf bench -d 0.05 --format json "$@"
}

# returned PROGRAM [OPTION...]: the values that it returned, sorted.
returned() {
	bench "${OBJECT:-$BALANCER}" --prog "$@" | jq -r '[.programs[0].results[].returned] | sort | join(" ")'
}

test_each_type_that_the_kernel_can_run() {
	also_in_guest 6.1
	need_root
	bench "$BALANCER" >out 2>err
	assert_eq "$(jq -r '.programs[] | "\(.name) \(.results[].returned)"' out | sort | xargs)" \
		"balance XDP_PASS dispatch TC_ACT_OK dissect 2 drop_it TC_ACT_SHOT find_socket 1 first_argument 0 from_user 7 in_cgroup 1 in_tunnel 0 snap 1"
	assert_eq "$(jq '[.programs[] | select(.ns_per_run > 0 and .margin_ns >= 0)] | length' out)" 10
	assert_grep "cannot test-run a kprobe program such as probe.*perf bpf progs" err
	refuses 'cannot test-run a kprobe program' bench "$BALANCER" --prog probe
}

test_every_run_has_a_fresh_packet() {
	also_in_guest 6.1
	need_root
	service 10.0.0.2 80 6 >maps.json
	assert_eq "$(returned balance --maps maps.json)" XDP_TX
}

test_globals_per_cpu_values_and_tail_calls() {
	need_root
	echo '{"globals": {"snap_length": 20, "extra_length": 300}, "lengths": [{"key": 0, "value": 4000}],
		"steps": [{"key": 1, "value": "drop_it"}]}' >maps.json
	assert_eq "$(returned snap --maps maps.json)" 4320
	assert_eq "$(returned dispatch --maps maps.json)" TC_ACT_SHOT

	# As Notepad saves it.
	{ bytes efbbbf && sed 's/$/\r/' maps.json; } >saved.json
	assert_eq "$(returned snap --maps saved.json)" 4320
}

test_a_context() {
	need_root
	{ head -c 8 /dev/zero | tr '\0' '\1' && head -c 8 /dev/zero; } >context
	assert_eq "$(returned first_argument --context context)" $((0x01010101))
}

# A pinned copy of the programs, whose maps forward the built-in packet and fill the program array.
start_running_copy() {
	need bpftool
	bpftool prog loadall "$BALANCER" /sys/fs/bpf/running
	bpftool map update pinned /sys/fs/bpf/services key 10 0 0 2 80 0 6 0 value 10 9 9 9 3 0 0 0
	bpftool map update pinned /sys/fs/bpf/lengths key 0 0 0 0 value 50 0 0 0
	bpftool map update pinned /sys/fs/bpf/steps key 1 0 0 0 value pinned /sys/fs/bpf/running/drop_it
}

test_dumps_of_bpftool() {
	local flags

	enter_namespaces
	start_running_copy
	for flags in '' -j -p; do
		bpftool $flags map dump pinned /sys/fs/bpf/services >services.json
		bpftool $flags map dump pinned /sys/fs/bpf/lengths >lengths.json
		assert_eq "$(returned balance --maps services=services.json)" XDP_TX "with '$flags'"
		assert_eq "$(returned snap --maps lengths=lengths.json)" 51 "with '$flags'"
	done
}

test_copies_of_running_maps() {
	also_in_guest 6.1
	enter_namespaces
	start_running_copy
	assert_eq "$(returned balance --copy-maps /sys/fs/bpf/running/balance)" XDP_TX
	assert_eq "$(returned snap --copy-maps /sys/fs/bpf/running/snap)" 51
	assert_eq "$(returned dispatch --copy-maps /sys/fs/bpf/running/dispatch)" TC_ACT_SHOT
	refuses 'no running program matches' bench "$BALANCER" --copy-maps no_such_name
}

test_nothing_is_pinned_and_no_pinned_map_is_used() {
	enter_namespaces
	find /sys/fs/bpf >pinned
	returned balance >/dev/null
	find /sys/fs/bpf | diff pinned -

	start_running_copy
	bpftool map dump pinned /sys/fs/bpf/services >before
	service 10.0.0.3 80 6 >maps.json
	assert_eq "$(returned balance --maps maps.json)" XDP_PASS
	bpftool map dump pinned /sys/fs/bpf/services | diff before -
}

is_loaded() {
	bpftool prog show name "$1" >/dev/null 2>&1
}

is_gone() {
	! is_loaded "$1"
}

# A program array keeps its programs for as long as anybody has it open.
test_nothing_stays_loaded_after_sigkill() {
	need_root
	need bpftool
	build_balancer own.o -Ddrop_it=left_behind
	echo '{"steps": [{"key": 1, "value": "left_behind"}]}' >maps.json
	in_background perf-bpf bench own.o --prog dispatch --maps maps.json -d 600
	eventually is_loaded left_behind
	stop -KILL "$PID" 2>/dev/null
	eventually is_gone left_behind
}

test_captures_of_tcpdump() {
	local flags

	enter_namespaces
	need tcpdump
	ip link set lo up
	service 127.0.0.1 53 17 >maps.json
	for flags in '-i lo' '-i any -y LINUX_SLL' '-i any -y LINUX_SLL2' '-i lo -s 42'; do
		rm -f said
		# shellcheck disable=SC2086 # they are several words
		in_background tcpdump $flags --immediate-mode -Z root -c 4 -w packets udp 2>said
		eventually grep -q listening said
		for port in 53 54 54 54; do
			echo hello >"/dev/udp/127.0.0.1/$port"
		done
		wait "$PID"
		bench "$BALANCER" --prog balance --maps maps.json --pcap packets >out
		assert_eq "$(jq -r '.programs[0].results[].returned' out | sort | xargs)" 'XDP_PASS XDP_TX' "$flags"
		assert_between "$(jq '.programs[0].results[] | select(.returned == "XDP_TX").runs_percent' out)" 20 30
	done
}

test_raw_ip_and_pcapng() {
	need_root
	service 127.0.0.1 53 17 >maps.json
	{ pcap_header 00000065 && bytes 00000000 00000000 0000001c 0000001c "$DATAGRAM"; } >raw.pcap
	assert_eq "$(returned balance --maps maps.json --pcap raw.pcap)" XDP_TX

	{
		bytes 0a0d0d0a 0000001c 1a2b3c4d 00010000 ffffffff ffffffff 0000001c
		bytes 00000001 00000014 00650000 0000ffff 00000014
		bytes 00000006 0000003c 00000000 00000000 00000000 0000001c 0000001c "$DATAGRAM" 0000003c
	} >raw.pcapng
	assert_eq "$(returned balance --maps maps.json --pcap raw.pcapng)" XDP_TX
}

test_verdicts() {
	need_root
	service 10.0.0.2 80 6 >maps.json
	build_balancer slow.o -DROUNDS=4000
	set -- -d 0.3 --prog balance --maps maps.json

	refuses '^perf-bpf: regression in balance' bench "$@" "$BALANCER" slow.o --fail-above 100
	assert_eq "$(jq -r '.changes[] | "\(.prog) \(.verdict) \(.match)"' refused.out)" 'balance worse matched'
	bench "$@" slow.o "$BALANCER" --fail-above 100 >out
	assert_eq "$(jq -r '.changes[].verdict' out)" better
	bench "$@" "$BALANCER" slow.o --fail-above 100000 >out
}

# One run of packets in the capture takes the slow path, and all return the same.
test_a_slow_path_for_a_few_packets() {
	local rounds

	need_root
	for rounds in 1 20000; do
		compile_text $rounds.o -DROUNDS=$rounds <<-'END'
			volatile __u64 state;
			SEC("xdp") int mostly_quick(struct xdp_md *ctx)
			{
				for (int i = 0; ctx->data_end - ctx->data > 42 && i < ROUNDS; i++)
					state *= 3;
				return XDP_PASS;
			}
		END
	done
	bytes 00000000 00000000 0000001c 0000001c "$DATAGRAM" >short
	bytes 00000000 00000000 0000001c 00000040 "$DATAGRAM" >long
	pcap_header 00000065 >packets
	{ printf 'short\n%.0s' {1..4900} && printf 'long\n%.0s' {1..100}; } | xargs cat >>packets
	bench 1.o 20000.o --pcap packets >out
	assert_between "$(jq '.changes[0].change_percent' out)" 200 1e9 change
}

test_optional_programs_and_those_for_maps() {
	need_root
	compile_text own.o <<-'END'
		SEC("xdp") int usual(void *ctx) { return XDP_PASS; }
		SEC("xdp/devmap") int on_the_way_out(void *ctx) { return XDP_PASS; }
		SEC("?xdp") int unsafe(int *ctx) { return ctx[1000]; }
	END
	assert_eq "$(bench own.o 2>err | jq -r '.programs[].name')" usual
	assert_grep 'cannot test-run a devmap or cpumap program such as on_the_way_out' err
	assert_eq "$(perf-bpf verify own.o --format json | jq -r '.programs[].name' | xargs)" 'usual on_the_way_out'
	refuses 'unsafe is refused' perf-bpf verify own.o --prog unsafe
}

test_copies_whose_names_the_kernel_cut() {
	enter_namespaces
	need bpftool
	compile_text long_name.o <<-'END'
		#define ARRAY(name, kind) struct { __uint(type, kind); __uint(max_entries, 1); \
			__type(key, int); __type(value, int); } name SEC(".maps")
		ARRAY(steps, BPF_MAP_TYPE_PROG_ARRAY);
		ARRAY(services_by_address_4, BPF_MAP_TYPE_ARRAY);
		ARRAY(services_by_address_6, BPF_MAP_TYPE_ARRAY);
		const volatile int four = 4, six = 6;
		const volatile char other[64] SEC(".rodata.other") = { 1 };
		SEC("socket") int tail_handle_ipv4(void *ctx) { return four; }
		SEC("socket") int tail_handle_ipv6(void *ctx) { return six * other[0]; }
		SEC("socket") int first(void *ctx)
		{
			bpf_map_lookup_elem(&services_by_address_4, &(int){ 0 });
			bpf_tail_call(ctx, &steps, 0);
			return 0;
		}
	END
	bpftool prog loadall long_name.o /sys/fs/bpf/running pinmaps /sys/fs/bpf/maps
	bpftool map update pinned /sys/fs/bpf/maps/steps key 0 0 0 0 value pinned /sys/fs/bpf/running/tail_handle_ipv6
	assert_eq "$(OBJECT=long_name.o returned first --copy-maps /sys/fs/bpf/running/first 2>err)" 6
	assert_grep 'not copying map services_by_add, since several' err
}

test_a_rename_does_not_pass() {
	need_root
	build_balancer renamed.o -Ddrop_it=renamed
	refuses 'no verdict' bench "$BALANCER" renamed.o --prog drop_it,renamed --fail-above 10
	assert_eq "$(jq -r '.changes[] | "\(.prog) \(.match)"' refused.out | xargs)" 'renamed added drop_it removed'
	refuses 'no verdict' perf-bpf verify "$BALANCER" renamed.o --prog drop_it,renamed --fail-above 10
}

test_other_results_and_packets_are_reported() {
	need_root
	service 10.0.0.2 80 6 >maps.json
	build_balancer other.o -DSEED=2
	bench "$BALANCER" other.o --prog balance,dispatch,snap --maps maps.json >out 2>err
	assert_eq "$(jq -r '.changes[] | "\(.prog) \(.other_results_percent) \(.other_packets_percent)"' out | xargs)" \
		'balance 0 100 dispatch 100 0 snap 0 0'
	assert_grep 'new balance left another packet .* first for packet 1$' err
	assert_grep 'new dispatch returned another value' err
}

test_recordings_show_where_the_change_is() {
	need_root
	service 10.0.0.2 80 6 >maps.json
	build_balancer slow.o -DROUNDS=4000
	bench "$BALANCER" slow.o --prog balance --maps maps.json -d 0.5 -o perf.data >out
	assert_eq "$(of_prog balance '.hottest_line | split(":")[0]')" balancer.bpf.c
	assert_grep scramble <(stage_names balance)
	perf-bpf diff --by line --format json >out
	assert_eq "$(jq -r '.changes[0] | "\(.verdict) \(.text | test("hash = |ROUNDS"))"' out)" 'worse true'
}

# xdp-filter drops TCP to the ports whose entries have the flags for TCP and for the destination.
test_xdp_filter() {
	also_in_guest 6.1
	need_root
	need_xdp_tools
	OBJECT=$XDP_TOOLS/xdpfilt_alw_tcp.o
	assert_eq "$(returned xdpfilt_alw_tcp)" XDP_PASS
	echo '{"filter_ports": [{"key": 20480, "value": 6}]}' >maps.json
	assert_eq "$(returned xdpfilt_alw_tcp --maps maps.json)" XDP_DROP
}

# bad_maps REGEX JSON
bad_maps() {
	echo "$2" >bad.json
	refuses "^perf-bpf: bad.json$1" bench "$BALANCER" --prog balance --maps bad.json
}

test_bad_maps() {
	need_root
	bad_maps ':2: .*must be JSON' $'{"services":\n[}'
	bad_maps ': .* has no map service; check' '{"service": []}'
	bad_maps ': .* has no global variable snap; check' '{"globals": {"snap": 1}}'
	bad_maps ': snap_length: give a whole number' '{"globals": {"snap_length": "long"}}'
	bad_maps ': services\[0\].key.port: it does not fit in 16 bits' '{"services": [{"key": {"port": 70000}, "value": {}}]}'
	bad_maps ': services\[0\].key: it has no member prot;' '{"services": [{"key": {"prot": 6}, "value": {}}]}'
	bad_maps ': services\[0\].key: give an object with the members of service' '{"services": [{"key": 1, "value": {}}]}'
	bad_maps ": services\[0\].value.action: give one of the enum's" '{"services": [{"key": {}, "value": {"action": "GO"}}]}'
	bad_maps ': services\[0\].value: it is missing' '{"services": [{"key": {}}]}'
	bad_maps ': steps\[0\].value: .* has no program none' '{"steps": [{"key": 0, "value": "none"}]}'
	bad_maps ': services\[2\]: the map has room for only 2' "$(jq -n '{services: [range(3) | {key: {port: .}, value: {}}]}')"
	bad_maps ' is no list of entries' '[{"key": 1, "value": 2}]'
}

test_bad_captures() {
	set -- bench "$BALANCER" --prog balance --pcap
	echo 'This is no capture, but it is long enough for one.' >text
	refuses "cannot read text: .*tcpdump -w" "$@" text
	refuses "cannot read none: No such file" "$@" none
	pcap_header 00000001 >empty
	refuses 'empty has no packets' "$@" empty
	{ pcap_header 00000065 && bytes 00000000 00000000 0000001c 0000001c 4500; } >short
	refuses 'short is damaged at packet 1' "$@" short
	{ pcap_header 00000069 && bytes 00000000 00000000 0000001c 0000001c "$DATAGRAM"; } >radio
	refuses 'radio: packet 1 is not Ethernet.*802.11' "$@" radio
}

test_bad_objects_and_options() {
	local command

	head -c 2000 "$BALANCER" >short.o
	cp "$BALANCER" own.svg
	for command in bench verify; do
		refuses 'no BPF object; give a file that .clang' perf-bpf $command "$BUILD/perf-bpf"
		refuses 'no BPF object' perf-bpf $command "$TESTS/tools/balancer.bpf.c"
		refuses 'short.o.*give a file that .clang' perf-bpf $command short.o
		refuses 'cannot read none.o: No such file' perf-bpf $command none.o
		refuses 'cannot read \.: Is a directory' perf-bpf $command .
		refuses 'has no program none; try --prog balance' perf-bpf $command "$BALANCER" --prog none
		refuses 'give one object file' perf-bpf $command
		refuses 'compares two objects' perf-bpf $command "$BALANCER" --fail-above 5
		refuses 'own.svg' perf-bpf $command own.svg -o own.svg
		cmp own.svg "$BALANCER"
	done
}

test_without_privilege() {
	local command

	need_root
	for command in bench verify; do
		refuses 'takes CAP_BPF; run as root' setpriv --bounding-set -bpf,-sys_admin \
			perf-bpf $command "$BALANCER" --prog balance
	done
	refuses 'dispatch could send real packets' setpriv --bounding-set -sys_admin \
		perf-bpf bench "$BALANCER" --prog dispatch
}
