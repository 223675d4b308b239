# SPDX-License-Identifier: GPL-2.0-only
# awk -f chains.awk DWARF CODE: an independent reading of which inlined calls each instruction is in.
# DWARF is from "llvm-dwarfdump -v --debug-info", and CODE from "llvm-objdump -d". For each instruction
# it prints the bytes, a tab, and the calls from the outermost in, each as " name:line".

function hex(text, value, i) {
	for (i = 3; i <= length(text); i++)
		value = 16 * value + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value + 0
}

function first_hex(text) {
	match(text, /0x[0-9a-f]+/)
	return hex(substr(text, RSTART, RLENGTH))
}

function quoted(text) {
	sub(/^[^"]*"/, "", text)
	sub(/".*/, "", text)
	return text
}

function add_range(section, from, to) {
	sections[++nr_ranges] = section
	firsts[nr_ranges] = from / 8
	ends[nr_ranges] = to / 8
}

# An entry's calls come after it, so each slot gets its chain in order.
function end_entry(i, slot) {
	for (i = 1; i <= nr_ranges; i++) {
		for (slot = firsts[i]; slot < ends[i]; slot++)
			chain[sections[i], slot] = chain[sections[i], slot] " " name ":" line
	}
	nr_ranges = is_call = line = 0
}

FNR == NR && /DW_TAG_|NULL/ { end_entry(); is_call = /DW_TAG_inlined_subroutine/ }
FNR == NR && !is_call { next }
FNR == NR && /DW_AT_abstract_origin/ { name = quoted($0) }
FNR == NR && /DW_AT_call_line/ { line = substr($NF, 2) + 0 }
FNR == NR && /DW_AT_low_pc/ { section = quoted($0); low = first_hex($0) }
FNR == NR && /DW_AT_high_pc/ { add_range(section, low, low + first_hex($0)) }
FNR == NR && $1 ~ /^\[0x/ { add_range(quoted($0), first_hex($1), first_hex($2)) }
FNR == NR { next }

/^Disassembly of section/ { section = substr($4, 1, length($4) - 1) }
$1 ~ /^[0-9]+:$/ { print $2 $3 $4 $5 $6 $7 $8 $9 "\t" chain[section, $1 + 0] }
