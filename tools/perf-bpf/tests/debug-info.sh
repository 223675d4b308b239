# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For tests that compare the names, lines and inlined calls of a file's code with another tool's.

# shellcheck source=tools/perf-bpf/tests/symbols.sh
. "$TESTS/symbols.sh"

# text_section FILE: its address, offset and size, in hexadecimal.
text_section() {
	readelf -SW "$1" | awk '{ sub(/.*\] /, "") } $1 == ".text" { print $3, $4, $5 }'
}

# sample_text FILE COUNT: perf.data gets about that many samples all through .text, and the file
# "addresses" where each was linked. They have registers, so that script shows their inlined calls.
sample_text() {
	local addr offset size at

	[ "$(uname -m)" = x86_64 ] || skip "the made-up registers are x86-64's"
	read -r addr offset size < <(text_section "$1")
	{
		echo 'user-stacks 180' && mapped "$(realpath "$1")"
		for ((at = 0; at < 0x$size; at += 0x$size / $2 | 1)); do
			printf 'snapshot 1 0 7000 %x 0\n' $((0x$BASE + 0x$offset + at))
			printf '%#x\n' $((0x$addr + at)) >&3
		done
	} 3>addresses | forge perf.data
}

# Each sample's pairs of a name and a place become one line. What is unknown becomes "?".
join_chains() {
	awk -v RS= -F '\n' '{
		for (i = 1; i < NF; i += 2)
			printf "%s%s %s", (i > 1 ? " < " : ""), ($i ~ /^(\?\?|\[unknown\])$/ ? "?" : $i),
				($(i + 1) ~ /:[1-9][0-9]*$/ ? $(i + 1) : "?")
		print ""
	}'
}

# our_chains [OPTION...]: "inner file:1 < outer file:2" for each sample. Messages go to err.
our_chains() {
	perf-bpf script -F ip,sym,srcline "$@" 2>err |
		sed -E 's/^\t *[0-9a-f]+ //; s/^ +//; s/ \(inlined\)$//' | join_chains
}

# llvm_chains FILE [OPTION...]: likewise for each of "addresses".
llvm_chains() {
	llvm-symbolizer --basenames -e "$@" <addresses | sed -E 's/:[0-9]+$//' | join_chains
}

# assert_same THEIRS OURS [WHAT]
assert_same() {
	diff "$1" "$2" >differences || fail "${3:-$2} differs:"$'\n'"$(head -n 12 differences)"
}
