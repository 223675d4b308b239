# SPDX-License-Identifier: GPL-2.0-only
# maps, on maps whose state is known: see tools/make-maps.c.
. "$TESTS/zoo.sh"

make_maps() {
	start_loader make-maps "$@"
}

look() {
	perf-bpf maps --format json "$@" >out
}

# of_map NAME FILTER: jq's FILTER on its row in "out".
of_map() {
	jq -r --argjson id "${ID[$1]}" ".maps[] | select(.id == \$id) | $2" out
}

# assert_troubles NAME=KINDS...
assert_troubles() {
	local each

	for each; do
		assert_eq "$(of_map "${each%=*}" '.trouble_kinds | join(",")')" "${each#*=}" "troubles of ${each%=*}"
		assert_eq "$(of_map "${each%=*}" '[.trouble, .advice] | map(. != null) | unique[]')" \
			"$([ -n "${each#*=}" ] && echo true || echo false)" "words on ${each%=*}"
	done
}

dump() {
	bpftool -j map dump id "${ID[$1]}"
}

test_counts_are_bpftools() {
	local name

	also_in_guest
	enter_namespaces
	need bpftool
	ip link set lo up
	make_maps hash:hash:1024:256 sparse:hash:1024:300:flags=1 percpu:percpu_hash:100:50 \
		lru:lru_hash:2048:700 lru_percpu:lru_percpu_hash:512:77 trie:lpm_trie:100:33 sockets:sockhash:10:4 \
		slots:sockmap:10:3 outer:hash_of_maps:8:2 outer_array:array_of_maps:8:3 \
		queue:queue:10:7 stack:stack:10:3 array:array:10:10 bloom:bloom_filter:10:0
	look -d 0.2

	for name in hash sparse percpu lru lru_percpu trie sockets slots outer outer_array; do
		assert_eq "$(of_map $name '"\(.used) \(.used_is_estimate) \(.trouble)"')" \
			"$(dump $name | jq '[.[] | select(.value // .values // .inner_map_id | type != "object" and . != null)] | length') false null" $name
	done
	assert_eq "$(of_map hash '"\(.used_percent) \(.capacity) \(.type) \(.owner) \(.owner_pid)"')" \
		"25 1024 hash make-maps $PID"
	assert_eq "$(of_map hash .memory_bytes)" "$(bpftool -j map show id "${ID[hash]}" | jq .bytes_memlock)" memory
	assert_eq "$(of_map queue .used) $(of_map stack .used)" '7 3'
	assert_eq "$(of_map array '[.used, .used_percent, .trouble] | unique[]') $(of_map bloom .used)" 'null null'
	assert_eq "$(jq --argjson id "${ID[outer]}" -c '[.maps[] | select(.outer_id == $id) | [.used, .owner]]' out)" \
		'[[2,"make-maps"],[2,"make-maps"]]' 'inner maps'
}

test_each_trouble_is_told_from_health() {
	make_maps quarter:hash:1024:256:run=rewrites:rate=1000 full:hash:64:64:load=inserts nearly:lpm_trie:100:95 \
		queue:queue:10:10 filling:hash:100000:0:run=inserts:rate=2000 slow:hash:1000000:0:run=inserts:rate=100 \
		churning:hash:1024:512:run=replaces:rate=5000 \
		unread:ringbuf:65536:640 stuck:ringbuf:4096:4096 read:ringbuf:1048576:0:run=emits:rate=100:read \
		empty:ringbuf:4096:0 setting:hash:1:1
	look -d 2
	assert_troubles quarter= full=full nearly=nearly_full queue=full filling=filling slow= churning= \
		unread=unread stuck=unread,nearly_full read= empty= setting=
	assert_between "$(of_map filling .growth_per_second)" 1000 3000 growth
	assert_eq "$(of_map unread '"\(.used) \(.unit)"')" '640 bytes'
	assert_eq "$(of_map quarter '.programs[]')" rewrites
	assert_eq "$(jq -c '[.maps[].trouble != null] | . == (sort | reverse)' out)" true 'the troubled are first'
}

test_evictions_are_told_from_deletions() {
	also_in_guest 6.1
	make_maps evicting:lru_hash:4096:4096:run=inserts:rate=1000 idle:lru_hash:4096:8192 \
		rewritten:lru_hash:4096:2000:run=rewrites:rate=1000 deleted:lru_hash:4096:2000:run=replaces:rate=1000 \
		one_cpu:lru_hash:4096:4096:flags=2:run=inserts:rate=1000

	# record never probes the kernel's functions, so this is the estimate even where maps could count.
	perf-bpf record -q -a -F 99 -- sleep 2
	look -i perf.data
	assert_troubles evicting=evicting idle= rewritten= deleted= one_cpu=evicting
	assert_between "$(of_map evicting .evictions_per_second)" 500 1500 evictions
	assert_eq "$(of_map evicting '"\(.evictions_are_estimate) \(.failures_per_second)"')" 'true null'
}

# One CPU holds a batch of the free entries, so the map's own list of them is short.
test_a_nearly_full_lru_map_that_deletes() {
	start_loader taskset -c 0 make-maps swept:lru_hash:4096:3950:run=replaces:rate=1000
	look
	assert_troubles swept=
}

test_a_kernel_that_cannot_be_read_is_not_called_healthy() {
	enter_namespaces
	make_maps full:hash:64:64
	mount -t tmpfs tmpfs /sys/kernel/btf
	refuses 'does not run our iterator' perf-bpf maps -d 0.1
}

test_probes_count_exactly() {
	need_guest
	make_maps refusing:hash:64:64:run=inserts:rate=200 full:hash:64:64:run=rewrites:rate=200 \
		evicting:lru_hash:1024:2048:run=inserts:rate=1000 dropping:ringbuf:4096:4096:run=emits:rate=200
	look -d 2
	assert_troubles refusing=failing,full full=full evicting=evicting
	assert_between "$(of_map refusing .failures_per_second)" 160 240 failures
	assert_eq "$(of_map full .failures_per_second)" 0
	assert_between "$(of_map evicting .evictions_per_second)" 800 1200 evictions
	assert_eq "$(of_map evicting .evictions_are_estimate)" false

	# Some kernels let nothing probe a ring buffer.
	[ "$(of_map dropping .failures_per_second)" = null ] ||
		assert_between "$(of_map dropping .failures_per_second)" 160 240 'dropped records'
}

test_waits_for_a_lock() {
	local waits

	enter_namespaces
	[ "$(nproc)" -ge 2 ] || skip 'it takes two CPUs'
	make_maps alone:hash:16:1:run=contends:rate=1000 unused:array:1:0:run=locks:threads=2
	waits=$(perf-bpf stat -x, -a -e lock:contention_begin -- sleep 0.5 2>&1 | cut -d , -f 1) || waits=0
	[ "$waits" -gt 1000 ] || skip 'this kernel does not trace the first CPU to wait for a spin lock'

	look -d 2
	ID[guarded]=$(jq --argjson pid "$PID" '.maps[] | select(.name == "guarded" and .owner_pid == $pid).id' out)
	assert_troubles guarded=contended alone=

	# Only one of the two can wait at a time.
	assert_between "$(of_map guarded .lock_wait_percent)" 1 101
	assert_between "$(of_map guarded .cpu_percent)" 1 201
	assert_eq "$(of_map alone .lock_wait_percent)" null
}

test_a_large_map_is_estimated_where_the_kernel_keeps_no_count() {
	need_guest 6.1
	make_maps large:hash:4000000:40000:flags=1
	look -d 0.2
	assert_eq "$(of_map large '"\(.used_is_estimate) \(.trouble)"')" 'true null'
	assert_between "$(of_map large .used)" 15000 65000
	assert_grep '^ *[0-9]+ +large +hash +~[0-9]+ ' <(perf-bpf maps -d 0.2)
}

# The map has many slots, and a busy machine may leave time to count only some.
stacks_are_counted() {
	look -d 0.1
	ID[stacks]=$(jq --argjson pid "$PID" 'first(.maps[] | select(.type == "stack_trace" and .owner_pid == $pid).id)' out)
	[ "$(of_map stacks .used_is_estimate)" = false ]
}

test_stack_traces() {
	need_root
	need bpftrace
	need bpftool
	# shellcheck disable=SC2016 # it is bpftrace's
	in_background bpftrace -e 'profile:hz:999 /@n < 200/ { @n++; @[kstack] = count(); }
		interval:ms:50 /@n >= 200/ { printf("ready\n"); }' -B none >said
	eventually grep -q ready said
	eventually stacks_are_counted
	assert_eq "$(of_map stacks .used)" "$(dump stacks | jq length)"
}

# A look-up by a program would mark an entry as used, and it would outlive the others.
test_looking_changes_nothing() {
	local name

	need bpftool
	make_maps seen:lru_hash:256:256 ring:ringbuf:4096:640 queue:queue:8:3
	dump seen >before
	look -d 0.1 -o perf.data
	look -d 0.1
	dump seen | cmp - before
	assert_eq "$(of_map ring .used) $(of_map queue .used)" '640 3'

	stop "$PID"
	for name in seen ring queue; do
		eventually is_gone "${ID[$name]}"
	done
}

is_gone() {
	! bpftool map show id "$1" >/dev/null 2>&1
}

test_keys_and_values_are_not_saved() {
	need bpftool
	make_maps secret:lru_hash:8:0:load=inserts
	bpftool map update id "${ID[secret]}" key hex 51 78 5a 6a value hex 7a 51 39 78 4b 32 77 4a
	look -d 0.3 -o perf.data
	assert_eq "$(of_map secret .used)" 1
	assert_no_grep 'QxZj|zQ9xK2wJ' <(strings perf.data)
}

test_the_time_in_a_map_is_that_of_mem() {
	make_maps busy:hash:1024:512:run=rewrites other:hash:16:1:load=looks_up
	look -d 0.5 -o perf.data
	assert_between "$(of_map busy .cpu_percent)" 1 101
	assert_eq "$(of_map other .cpu_percent)" 0
	perf-bpf mem report --maps --format json >costs
	assert_between "$(jq --argjson id "${ID[busy]}" --slurpfile ours out '$ours[0] as $ours |
		(.maps[] | select(.id == $id).time_ns) / 1e7 / $ours.seconds /
		($ours.maps[] | select(.id == $id).cpu_percent)' costs)" 0.999 1.001

	cp out live
	look -i perf.data
	cmp live out
	look -i perf.data --prog looks_up
	assert_eq "$(jq -r '[.maps[].name | select(test("^make_map") | not)] | join(" ")' out)" other
	refuses 'no program matches --prog none' perf-bpf maps -i perf.data --prog none
}

test_progs_and_top_flag_trouble() {
	make_maps table:hash:64:64:run=inserts fine:hash:64:8:run=rewrites:rate=1000
	perf-bpf progs -d 0.3 -v --prog inserts,rewrites -o perf.data >out
	assert_grep "^! map table \(id ${ID[table]}\): full" out
	assert_grep '^  in trouble +map table: full' out
	assert_grep ' fine +id [0-9]+, hash, .*, 12% full, [0-9.]+ KiB$' out
	assert_eq "$(perf-bpf progs -i perf.data -v --format json --prog inserts,rewrites |
		jq -r '.programs | sort_by(.name)[] | [.troubled_maps[].name] + [.maps[] | select(.trouble).name] | @csv')" \
		'"table","table"'

	perf-bpf top --stdio -d 0.3 -n 2 --prog inserts >out
	assert_grep '^! map table ' out
}

test_a_pinned_map_without_programs() {
	enter_namespaces
	need bpftool
	bpftool map create /sys/fs/bpf/lone type hash key 4 value 4 entries 2 name lone
	bpftool map update pinned /sys/fs/bpf/lone key 0 0 0 0 value 0 0 0 0
	bpftool map update pinned /sys/fs/bpf/lone key 1 0 0 0 value 0 0 0 0
	perf-bpf maps -d 0.1 -o perf.data >text
	assert_grep '^ *[0-9]+ +lone +hash +2 +2 +100.0% .* \(pinned\) +- +full$' text
	assert_grep '^  To do: .*raise max_entries' text
	assert_grep '^[0-9]+,lone,hash,2,2,100.0000,.*,/sys/fs/bpf/lone,' <(perf-bpf maps -i perf.data --format csv)
}

test_recordings_that_say_less() {
	look -i "$FIXTURES/maps-old.data" 2>said
	assert_grep 'does not say how full its maps were' said
	assert_eq "$(jq -c '[.maps[] | .used_percent, .trouble, .growth_per_second] | unique' out)" '[null]'
	assert_between "$(jq '.maps[0].cpu_percent' out)" 1 200
	refuses 'does not describe BPF maps' perf-bpf maps -i "$FIXTURES/hot-amd64.data"
	refuses 'leave out -d' perf-bpf maps -i "$FIXTURES/maps-old.data" -d 1
}
