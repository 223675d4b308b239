# SPDX-License-Identifier: GPL-2.0-only
# mem record and mem report.

# same_as_perf FILE [OPTION...]: less perf's closing tip, the spaces that end its lines, and the
# vdso, in which we name more code than it does.
same_as_perf() {
	"$PERF" mem report --stdio --no-demangle -i "$@" 2>/dev/null | head -n -3 >theirs
	perf-bpf mem report --no-demangle -i "$@" >ours 2>/dev/null
	assert_grep '^ +[0-9.]+% ' ours
	diff -Z <(grep -vF '[vdso]' theirs) <(grep -vF '[vdso]' ours)
}

# rows FILE JQ_ARRAY [OPTION...]: a line for each row.
rows() {
	perf-bpf mem report --format json -i "$1" "${@:3}" |
		jq -r ".events[].rows[] | $2 | map(. // \"-\") | join(\",\")"
}

needs_no_memory_events() {
	! compgen -G '/sys/bus/event_source/devices/*/events/mem-loads' >/dev/null &&
		[ ! -e /sys/bus/event_source/devices/ibs_op ] || skip "this machine has memory events"
}

test_load_latency_is_perfs() {
	local file keys

	need_corpus
	need_perf_from 6.12
	file=$CORPUS/mem-weightstruct-5.17.data
	same_as_perf "$file" --kallsyms /dev/null
	for keys in mem tlb,locked snoop,dso_daddr weight,ins_lat local_weight,blocked; do
		same_as_perf "$file" -s $keys
	done
}

# Every value of every field, each under a weight of its own.
test_data_sources_are_spelt_as_in_perf() {
	local weight=0 bit number hops sources=()

	need_perf_from 6.12
	for bit in {5..32} 38 39 40 41 42; do
		sources+=($((1 << bit)) $((1 << bit | 0x8000042)) $((3 << bit | 0x10000082)))
	done
	# Level 7, L0, is newer than perf 6.12.
	for number in {1..6} {8..15}; do
		hops=$((number % 5))
		sources+=($((number << 33 | 0x42)) $((hops << 43 | 1 << 37 | number << 33 | 0x82)))
	done
	for source in "${sources[@]}"; do
		weight=$((weight + 1))
		echo "$weight 0 load 10 0x1000 0x2000 $((weight | weight << 32 | 7 << 48)) $source"
	done | scenario loads.data mem

	# Without the padding, which in perf cuts a long value short.
	"$PERF" mem report --stdio -i loads.data -x '|' 2>/dev/null | grep '%' | tr -d ' ' >theirs
	perf-bpf mem report -i loads.data -x '|' | grep '%' | tr -d ' ' >ours
	assert_eq "$(wc -l <ours)" ${#sources[@]} rows
	diff theirs ours
}

# Two loads that hit L1, one from remote RAM and one from local. The last two differ only in the
# fields that newer kernels have added, and perf 6.12 makes one row of them under --sort mem.
loads() {
	scenario loads.data mem "$@" <<-'END'
		0 0 comm 10 reader
		0 0 mmap 10 0x10000 1 /data/first
		1 0 load 10 0x1000 0x10008 10 0x268100142
		2 0 load 10 0x1000 0x10008 10 0x268100142
		3 0 load 10 0x1000 0x20000 300 0x3a00000042
		4 0 load 10 0x1000 0x20040 80 0x1a00000042
	END
}

test_weight_is_the_cost() {
	local form

	for form in file pipe big-endian zstd; do
		loads $form
		assert_eq "$(rows loads.data '[.overhead + 0, .samples, .local_weight, .mem, .tlb, .locked, .snoop,
			.symbol_daddr, .dso_daddr]')" "75,1,300,Remote RAM hit,-,No,-,0x0000000000020000,-
20,1,80,RAM hit,-,No,-,0x0000000000020040,-
5,2,10,L1 hit,L1 or L2 hit,No,None,0x0000000000010008,first" $form
	done
	assert_eq "$(rows loads.data '[.mem]' -s mem)" $'Remote RAM hit\nRAM hit\nL1 hit'
	assert_eq "$(rows loads.data '[.weight]' -s weight)" $'300\n80\n20'
}

test_columns_follow_the_type() {
	loads
	perf-bpf mem report -i loads.data --format csv >out
	assert_eq "$(head -n 1 out)" \
		event,overhead,samples,period,local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,local_p_stage_cyc
	perf-bpf mem -t store report -i loads.data --format csv >out
	assert_eq "$(head -n 1 out)" event,overhead,samples,period,mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked
}

test_page_faults_are_as_in_perf() {
	need_root
	need_perf_from 6.12
	"$PERF" record -q -N -e page-faults -c 1 -d -o theirs.data toucher
	same_as_perf theirs.data
	same_as_perf theirs.data -s dso_daddr
	perf-bpf mem record -q -e page-faults -c 1 -g -o ours.data toucher
	same_as_perf ours.data -g none
}

test_falls_back_on_page_faults_and_says_so() {
	local pages

	need_root
	needs_no_memory_events
	perf-bpf mem record toucher 2>err
	assert_grep 'no events that sample memory accesses; recording page faults with their addresses instead$' err
	rows perf.data '[.sym, .dso, .symbol_daddr, .dso_daddr, .samples]' | grep '^touch[.a-z0-9]*,toucher,' >touched

	# The loader may have written to its first page already.
	pages=$((1024 * 1024 / $(getconf PAGESIZE)))
	assert_between "$(grep -Ec ',table\+0x[0-9a-f]+,toucher,' touched)" $((pages - 1)) $pages "pages of table"
	assert_between "$(grep -Ec ',0x[0-9a-f]{16},anon,' touched)" 24 1e6 "anonymous pages"

	perf-bpf mem -t load record --ldlat 50 true 2>err
	assert_grep 'to which -t and --ldlat do not apply' err
}

test_user_kernel_and_physical() {
	need_root
	perf-bpf mem record -q -e page-faults -c 1 -U -p -o user.data toucher
	assert_eq "$(rows user.data '[.dso]' -s dso | grep -c kernel)" 0 "rows of the kernel"
	perf-bpf mem report -p -i user.data >out
	assert_grep 'Data Physical Address' out

	perf-bpf mem record -q -e page-faults -c 1 -K -o kernel.data toucher
	assert_eq "$(rows kernel.data '[.dso]' -s dso)" "[kernel.kallsyms]"
	refuses "'perf bpf mem record -p'" perf-bpf mem report -p -i kernel.data
}

# A PMU that looks like Intel's, but whose loads are the kernel's page faults.
test_records_the_events_of_sysfs() {
	need_root
	mkdir -p devices/cpu/{events,format}
	echo 1 >devices/cpu/type
	echo config:0-7 >devices/cpu/format/event
	echo config1:0-15 >devices/cpu/format/ldlat
	echo event=2,ldlat=3 >devices/cpu/events/mem-loads
	in_fake_machine() {
		unshare -m sh -c 'mount --bind devices /sys/bus/event_source/devices && exec "$@"' - "$@"
	}

	in_fake_machine perf-bpf mem record --ldlat 77 -c 1 toucher 2>err
	assert_no_grep 'warning' err
	perf-bpf mem report --header >out
	assert_grep 'name = cpu/mem-loads,ldlat=77/P, .*ADDR.*DATA_SRC.*WEIGHT_STRUCT.*0x4d' out
	assert_grep 'table\+0x' out
	refuses 'does not sample stores; use -t load' in_fake_machine perf-bpf mem record -t store true
}

# No machine here samples the loads of BPF code, so a timer stands in.
test_samples_in_bpf_get_their_program_and_line() {
	local line

	need_root
	perf-bpf mem record -q -e cpu-clock -- zoo 0 two_maps:burst:20000 >ids
	line=$(grep -n 'lookup_elem(&wide' "$TESTS/tools/zoo.bpf.c" | cut -d : -f 1)
	rows perf.data '[.prog, .prog_line]' >out
	assert_grep "^two_maps,zoo.bpf.c:$line$" out
	perf-bpf mem report >out
	assert_grep 'Shared Object +Program +Program Line +Data Symbol' out
	assert_grep " two_maps \(id $(sed -n 's/^two_maps //p' ids)\) +zoo.bpf.c:$line " out
}

# calls JQ_ARRAY [OPTION...]: a line for each call in perf.data, in no order.
calls() {
	perf-bpf mem report --maps --format json "${@:2}" |
		jq -r ".maps[] | .calls[] + {map: .name} | $1 | join(\" \")" | sort
}

test_maps_have_their_size_and_their_callers() {
	local id wide narrow inlined

	need_root
	perf-bpf mem record -q --maps -- zoo 0 two_maps:burst:100000 add_and_remove:burst:300000 >ids
	id=$(sed -n 's/^two_maps //p' ids)
	assert_eq "$(calls '[.map, .operation, .prog, .text]' --prog "$(grep -Eo '[0-9]+$' ids | paste -sd ,)")" \
		"narrow lookup two_maps found += !!bpf_map_lookup_elem(&narrow, &key);
wide delete add_and_remove return bpf_map_delete_elem(&wide, &key);
wide lookup two_maps found += !!bpf_map_lookup_elem(&wide, &key);
wide update add_and_remove bpf_map_update_elem(&wide, &key, &key, BPF_ANY);"
	assert_eq "$(calls '[.map, .prog_id]' --prog "$id")" "narrow $id"$'\n'"wide $id"

	perf-bpf mem report --maps --prog "$id" --format json >out
	assert_eq "$(jq -c '[.maps[] | [.name, .type, .max_entries, .key_size, .value_size]]' out)" \
		'[["wide","hash",16,480,8],["narrow","hash",16,8,8]]'
	assert_between "$(jq '.maps[0].memory_bytes' out)" $((16 * 488)) 1e6 "memory of wide"
	read -r wide narrow < <(jq -r '[.maps[].lookup_ns] | join(" ")' out)
	assert_between "$wide" $((2 * narrow)) 60e9 "time in wide"

	# report counts the same samples by another route.
	perf-bpf mem report --maps --format json >out
	assert_no_grep perf_bpf_copies out
	assert_eq "$(jq '[.maps[] | .time_ns - .lookup_ns - .update_ns - .delete_ns - .other_ns | fabs] | max < 4' out)" true
	perf-bpf report --prog "$id" --no-children -s dso --format json >by-object
	inlined=$(perf-bpf report --prog "$id" --no-children -s helper --format json |
		jq '[.events[0].rows[] | select(.helper == "bpf_map_lookup_elem (inlined)").samples] | add // 0')
	assert_between "$(jq --argjson id "$id" "([.maps[].calls[] | select(.prog_id == \$id).call_samples] | add) - $inlined" out)" \
		"$(jq '.events[0].rows[] | select(.dso == "[kernel.kallsyms]").samples * 0.8' by-object)" \
		"$(jq '.events[0].rows[] | select(.dso == "[kernel.kallsyms]").samples' by-object)" "samples in maps"

	perf-bpf mem report --maps --prog "$id" >out
	assert_grep '^ *[0-9.]+ +[0-9.]+ +- +- +- +[0-9]+ +wide +hash +16 +480 +8 +[0-9.]+ KiB$' out
	assert_grep " wide +lookup +$id +two_maps +zoo.bpf.c:[0-9]+ +found" out
	perf-bpf mem report --maps --prog "$id" --format csv >out
	assert_eq "$(cut -d , -f 8,16,19 out | xargs)" "name,operation,prog wide,lookup,two_maps narrow,lookup,two_maps"
}

test_maps_without_calls_have_a_row_of_csv() {
	perf-bpf mem report --maps -i "$FIXTURES/maps-old.data" --format csv >out
	assert_grep ',quiet,hash,64,4,8,[0-9]+,[0-9]+,225,update,htab_map_update_elem,8,two_maps,maps\.bpf\.c,40,' out
	assert_grep ',events,ringbuf,65536,0,0,[0-9]+,{9}$' out
	perf-bpf mem report --maps -i "$FIXTURES/maps-old.data" --prog nothing >out 2>err
	assert_grep 'no BPF maps of such a program' err
}

test_maps_without_time_still_have_their_size() {
	need_root
	perf-bpf mem record -q -e page-faults -- zoo 0.2 two_maps:none >ids
	perf-bpf mem report --maps --prog "$(sed -n 's/^two_maps //p' ids)" --format json >out 2>err
	assert_grep "no samples of time.*'perf bpf mem record --maps'" err
	assert_eq "$(jq -c '.maps[0] | [.name, .key_size, .time_ns]' out)" '["wide",480,null]'
}

test_other_recordings_are_told_the_record_command() {
	refuses "no samples of memory accesses; record them with 'perf bpf mem record'" \
		perf-bpf mem report -i "$FIXTURES/hot-amd64.data" --symfs "$PWD"
	assert_empty refused.out
	refuses "'perf bpf mem record --maps'" perf-bpf mem report --maps -i "$FIXTURES/hot-amd64.data"
}

test_bad_command_lines() {
	refuses "bad value 'fetch' for -t" perf-bpf mem record -t fetch true
	refuses 'give one of them' perf-bpf mem record -U -K true
	refuses 'leave out -t and --ldlat' perf-bpf mem record -e page-faults --ldlat 3 true
	refuses '--maps samples time' perf-bpf mem record --maps -t load true
	refuses 'mem report does not support -D' perf-bpf mem report -D
	refuses 'mem report does not support --children' perf-bpf mem report --children
	refuses '--maps shows time' perf-bpf mem report --maps -t store
	refuses '--maps has its own tables' perf-bpf mem report --maps -s mem
	refuses "'dcacheline' is not a key" perf-bpf mem report -s dcacheline
}

test_help_shows_each_letter_once() {
	perf-bpf mem report --help >out
	assert_grep '^  -t, --type' out
	assert_no_grep '^  -D|--children|-t, --field' out
	perf-bpf mem record --help >out
	assert_grep '^      --pid' out
}

test_manual_has_every_option() {
	assert_documented mem record record
	assert_documented mem report report
}
