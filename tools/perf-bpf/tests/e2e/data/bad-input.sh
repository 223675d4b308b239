# SPDX-License-Identifier: GPL-2.0-only
# Files that claim too much, and text that would drive a terminal. See Documentation/limits.rst.

# poke OFFSET SIZE VALUE: overwrites a little-endian number in perf.data.
poke() {
	local i

	for ((i = 0; i < $2; i++)); do
		printf '%b' "$(printf '\\x%02x' $(($3 >> 8 * i & 255)))"
	done | dd of=perf.data bs=1 seek="$1" conv=notrunc status=none
}

peek() {
	od -An -tu8 --endian=little -j "$1" -N 8 perf.data | tr -d ' '
}

# The sanitizers reserve terabytes, so their build runs these without the limit.
confined() (
	[[ $(ldd "$BUILD/perf-bpf") == *asan* ]] || ulimit -v 500000
	exec perf-bpf "$@" -j 2
)

# is_refused OFFSET CAUSE
is_refused() {
	local command

	for command in report script; do
		refuses "perf.data is damaged at offset $1: $2" confined "$command"
	done
}

# One event, whose attr is at 112 and whose records start at 256.
small_file() {
	printf '%s\n' "$@" 'comm 1 test' 'sample 1 1000' | forge perf.data
}

test_attrs_beyond_the_limits() {
	small_file
	poke 16 8 $((1 << 40))
	is_refused 16 'event attrs are not 64 to 4080 bytes long'

	small_file
	poke 32 8 $((1 << 60))
	is_refused 24 'more than 16384 events'

	small_file
	poke 248 8 $((1 << 40))
	is_refused 240 'more than 16777216 event ids'
}

test_a_section_beyond_the_limit_even_if_the_file_is_that_long() {
	local table

	small_file
	table=$(($(peek 40) + $(peek 48)))
	poke $((table + 8)) 8 $((3 << 30))
	truncate -s 4G perf.data
	is_refused "$table" 'header feature is larger than 2 GiB'
}

# bpf_section BIT: the offset of a section of zeroes for that feature, which is the file's last.
bpf_section() {
	local section

	small_file "feature $1 $(printf '%400s' '')"
	section=$(peek $(($(peek 40) + $(peek 48) + 16)))
	head -c 400 /dev/zero | dd of=perf.data bs=1 seek="$section" conv=notrunc status=none
	echo "$section"
}

test_programs_beyond_the_limits() {
	local at bit

	for bit in 19 1a; do
		at=$(bpf_section "$bit")
		poke "$at" 4 $((1 << 31))
		is_refused $((at + 4)) 'more than 4194304 entries'
	done

	at=$(bpf_section 1a)
	poke "$at" 4 1
	poke $((at + 8)) 4 $((1 << 31))
	is_refused $((at + 12)) 'BTF entry runs past its section'

	at=$(bpf_section 19)
	poke "$at" 4 1
	poke $((at + 8)) 4 $((1 << 31))
	is_refused '[0-9]+' 'BPF program runs past its section'

	at=$(bpf_section 19)
	poke "$at" 8 $((232 << 32 | 1))
	poke $((at + 20 + 104)) 4 $((1 << 31))
	is_refused '[0-9]+' 'BPF program has more than 1024 functions'
}

test_a_note_beyond_the_limit() {
	echo small >note
	small_file 'note 2 note'
	poke $((256 + 20)) 4 $((1 << 31))
	is_refused 256 'note is larger than 256 MiB'
}

test_records_of_impossible_sizes() {
	small_file
	poke $((256 + 6)) 2 0
	is_refused 256 'record is shorter than its own header'

	small_file
	poke $((256 + 6)) 2 60000
	is_refused 256 'record runs past the end of the data'

	printf '%s\n' callchains 'sample 1 1000' | forge perf.data
	poke $((256 + 56)) 8 $((1 << 61))
	refuses '1 samples do not match their event' confined report
}

test_records_too_short_for_their_type() {
	local type

	# MMAP, COMM, FORK, SAMPLE, MMAP2, KSYMBOL and BPF_EVENT, then perf's ATTR, TRACING_DATA, AUXTRACE and FEATURE.
	for type in 1 3 7 9 a 11 12 40 42 47 50; do
		small_file "zeroes $type 8 1"
		is_refused 256 '.* (too short|impossible size|no number)'
	done
}

test_a_header_that_makes_no_sense() {
	small_file
	poke 8 8 24
	is_refused 8 'header is too short'

	small_file
	poke 40 8 8
	is_refused 40 'records start inside its header'
}

test_a_feature_that_ends_too_soon() {
	local bit

	# The command line, events and groups: each takes the string's bytes for a count.
	for bit in b c 11; do
		small_file "feature $bit abc"
		is_refused '[0-9]+' '.* runs past its section'
	done
}

test_zstd_that_is_none() {
	small_file 'zeroes 51 40 1'
	is_refused 256 'Unknown frame descriptor'
}

test_a_file_on_a_pipe_with_nowhere_to_land() {
	small_file
	TMPDIR=$PWD/none refuses 'cannot keep a copy .*; set TMPDIR' perf-bpf report -i - < <(cat perf.data)
}

test_kernel_strings_of_one_letter_or_none() {
	sed 's/ : "Start context switch"$/ : "x"\n0x10 : ""\n......../' "$FIXTURES/sched-amd64.data" >perf.data
	assert_eq "$(cmp -l perf.data "$FIXTURES/sched-amd64.data" 2>&1 | wc -l)" 21 "bytes changed"
	diff <(perf-bpf script -G -F trace -i "$FIXTURES/sched-amd64.data") <(perf-bpf script -G -F trace)
}

# A pipe that ends with one compressed record, at PACKED_AT, which holds stdin.
pipe_with_packed() {
	echo pipe | forge perf.data
	PACKED_AT=$(stat -c %s perf.data)
	{ head -c 8 /dev/zero && cat; } >>perf.data
	poke "$PACKED_AT" 4 81
	poke $((PACKED_AT + 6)) 2 $(($(stat -c %s perf.data) - PACKED_AT))
}

# Read as records, these bytes are of an unknown type and 0x5858 long.
packed_records() {
	head -c "$1" /dev/zero | tr '\0' X | zstd -q --no-check
}

test_a_zstd_bomb() {
	need zstd
	pipe_with_packed < <(packed_records 1G)
	is_refused "$PACKED_AT" 'compressed data expands more than 4096 times'
}

# perf record -z drops the end of a last block that overflows its record, and ends well.
test_a_zstd_block_without_its_end() {
	need zstd
	pipe_with_packed < <(packed_records $((0x5858)))
	perf-bpf report --stats >out 2>err
	assert_empty err

	pipe_with_packed < <(packed_records $((0x5858)) | head -c -1)
	perf-bpf report --stats >out 2>err
	assert_grep 'was cut short' err
}

test_kernel_symbols_that_never_end() {
	small_file
	refuses '/dev/zero holds more than 256 MiB' perf-bpf report --kallsyms /dev/zero
}

test_devices_and_folders_as_input() {
	refuses '/dev/zero is not a perf.data file' perf-bpf report -i /dev/zero
	refuses '/dev/null is empty' perf-bpf report -i /dev/null
	refuses 'is a terminal' perf-bpf report -i /dev/ptmx
	refuses 'folder' perf-bpf report -i .
}

# Escape, bell, backspace, carriage return, and the one-character CSI in UTF-8 and on its own.
assert_harmless() {
	assert_grep "$2" "$1"
	! grep -aqP '[\x00-\x08\x0b-\x1f\x7f\x9b]' "$1" || fail "control characters in $3"
}

test_names_cannot_drive_the_terminal() {
	local evil=$'\e]0;evil\a\b\r\xc2\x9b\x9b' command

	printf 'ffffffff81000000 T sym%s\n' "${evil/$'\r'/}" >kallsyms
	forge perf.data <<-EOF
		callchains
		feature 3 $evil
		comm 1 $evil
		mmap 1 1000 1000 0 /$evil
		mmap ffffffff ffffffff81000000 1000 0 [kernel.kallsyms]
		mmap ffffffff ffffffffc1000000 1000 0 /$evil.ko
		ksymbol ffffffffc0000000 100 bpf_prog_0123456789abcdef_$evil
		sample 1 1000
		sample 1 ffffffffc0000000 ffffffff81000000 ffffffffc1000000
	EOF
	for command in report 'report --header-only' 'report -D' 'report --format json' \
		'report --format csv' 'report -g folded -s prog,srcline,pid,dso' script \
		'script --header --show-mmap-events --show-task-events --show-bpf-events'; do
		# shellcheck disable=SC2086 # a command and its flags
		perf-bpf $command --kallsyms kallsyms >out 2>&1
		assert_harmless out evil "$command"
	done
	refuses evil perf-bpf annotate
	assert_harmless refused.err evil annotate
}

test_source_text_cannot_drive_the_terminal() {
	local command

	# The same lengths, in BTF's source lines, file names and function names.
	sed 's/return /\x1b[2Jevl/g; s/\.bpf\.c/\x1b[2Jev/g' "$FIXTURES/hot-amd64.data" >perf.data
	for command in 'annotate --all' 'annotate --view all' 'annotate --format json' \
		'annotate --format csv' 'report -s srcline' 'script -F +srcline'; do
		# shellcheck disable=SC2086 # a command and its flags
		perf-bpf $command >out 2>&1
		assert_harmless out '2Jev' "$command"
	done
}

test_a_source_file_that_is_a_fifo_is_not_opened() {
	local file

	file=$(perf-bpf annotate -i "$FIXTURES/hot-amd64.data" --format json |
		jq -r '.functions[0].lines[0].file')
	mkfifo "${file##*/}"
	perf-bpf annotate -i "$FIXTURES/hot-amd64.data" --source-dir . >out
	assert_grep "${file##*/}" out
}
