# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For tests that name addresses in made-up recordings.

# Where the recordings map a file.
BASE=10000000

# at FILE SYMBOL [OFFSET]: its address in the recordings, for a FILE that was linked at 0.
at() {
	local value
	value=$(nm "$1" | awk -v name="$2" '$3 == name && !seen++ { print $1 }')
	printf '%x\n' $((0x$BASE + 0x${value:?no $2 in $1} + ${3:-0}))
}

build_id_of() {
	readelf -n "$1" 2>/dev/null | sed -n 's/.*Build ID: //p'
}

# mapped PATH: the forge's lines for a process that has it mapped.
mapped() {
	printf 'comm 1 test\nmmap 1 %s 10000000 0 %s\n' "$BASE" "$1"
}

# names [OPTION...]: each sample of perf.data as "symbol+offset", on one line. Messages go to err.
names() {
	perf-bpf script -F ip,sym,symoff "$@" 2>err | sed -n 's/^\s*[0-9a-f]\+ //p' | paste -sd ' '
}

# same_as PERF [OPTION...]: script's names for perf.data are that perf's.
same_as() {
	local perf=$1
	shift
	"$perf" script -F ip,sym,symoff,dso "$@" >theirs
	perf-bpf script -F ip,sym,symoff,dso "$@" >ours
	assert_grep '\+0x' ours
	diff theirs ours >differences || fail "unlike $perf:"$'\n'"$(head -n 20 differences)"
}

# Sets PEER to a perf that names PLT stubs and ends symbols as perf has done since 6.3.
need_new_perf() {
	need_perf
	PEER=${PERFS[-1]}
	printf '6.3\n%s\n' "$("$PEER" version | cut -d ' ' -f 3)" | sort -VC ||
		skip "perf is older than 6.3, and PERF_BPF_PEER names no other"
}
