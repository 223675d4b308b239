# SPDX-License-Identifier: GPL-2.0-only
# What kernels have gained since the headers that we may be built with.

test_memory_levels_are_named_or_numbered() {
	printf '%s\n' "1 0 load 10 0x1000 0x2000 1 $((7 << 33 | 0x42))" \
		"2 0 load 10 0x1000 0x2000 1 $((6 << 43 | 1 << 37 | 13 << 33 | 0x42))" |
		scenario loads.data mem
	perf-bpf mem report -i loads.data -s mem >out
	assert_grep ' L0 hit' out
	assert_grep ' Remote hop level 6 RAM hit' out
}

# poke FILE OFFSET BYTES
poke() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# A pipe with one attr of 144 bytes, in each byte order. An empty EVENT_DESC gets it listed.
test_config3_config4_and_unknown_bits_are_read() {
	local order

	head -c 200 /dev/zero | tee little >big
	poke little 0 'PERFILE2\x10\0\0\0\0\0\0\0\x40\0\0\0\0\0\xa0\0\x01\0\0\0\x90'
	poke little 48 '\x01\0\0\0\0\x01'
	poke little 152 '\x34\x12\0\0\0\0\0\0\x78\x56'
	poke little 176 '\x50\0\0\0\0\0\x18\0\x0c\0\0\0\0\0\0\0\0\0\0\0\x90'
	poke big 0 '2ELIFREP\0\0\0\0\0\0\0\x10\0\0\0\x40\0\0\0\xa0\0\0\0\x01\0\0\0\x90'
	poke big 48 '\0\0\x01\0\0\0\0\x01'
	poke big 152 '\0\0\0\0\0\0\x12\x34\0\0\0\0\0\0\x56\x78'
	poke big 176 '\0\0\0\x50\0\0\0\x18\0\0\0\0\0\0\0\x0c\0\0\0\0\0\0\0\x90'
	for order in little big; do
		perf-bpf report --header-only -i $order >header
		assert_grep 'sample_type = IP\|0x10000000000,.* config3 = 0x1234, config4 = 0x5678' header
	done
}

test_config3_reaches_the_kernel_and_the_file() {
	also_in_guest
	need_root
	if printf '%s\n' "$(uname -r)" 6.3 | sort -VC; then
		refuses 'no config3.*Linux 6\.3' perf-bpf record -e cpu-clock/config3=7/ true
		return
	fi
	perf-bpf record -e cpu-clock/config3=7/ true
	perf-bpf report --header-only >header
	assert_grep 'size = 136,.* config3 = 0x7' header

	# perf 6.1 refuses an attr that long, so it must take config3 to get one.
	perf-bpf record -e cpu-clock true
	perf-bpf report --header-only >header
	assert_grep 'size = 112,' header
}
