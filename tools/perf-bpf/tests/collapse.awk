# SPDX-License-Identifier: GPL-2.0-only
# Folds the output of "perf script" by the rules of stackcollapse-perf.pl. Pipe it into sort.

/^\t/ {
	name = $0
	sub(/^\t *[0-9a-f]+ /, "", name)
	match(name, / \([^(]*(\(deleted\))?\)$/)
	object = substr(name, RSTART + 2, RLENGTH - 3)
	name = substr(name, 1, RSTART - 1)

	sub(/\+0x[0-9a-f]+$/, "", name)
	if (name == "[unknown]" && object != "[unknown]") {
		sub(/.*\//, "", object)
		name = "[" object "]"
	} else if (name ~ /[("';]/) {
		gsub(/\(anonymous namespace\)/, "\001", name)
		if (name !~ /^\(|\.\(.*\)\./)
			sub(/\(.*/, "", name)
		gsub(/\001/, "(anonymous namespace)", name)
		gsub(/["']/, "", name)
		gsub(/;/, ":", name)
	}
	stack = ";" name stack
	next
}

/^$/ {
	count[comm stack]++
	stack = ""
	next
}

{
	comm = $0
	sub(/ +-?[0-9]+ +(\[[0-9]+\] +)?[0-9]+\.[0-9]+: .*/, "", comm)
	gsub(/ /, "_", comm)
	gsub(/;/, ":", comm)
}

END {
	for (stack in count)
		print stack, count[stack]
}
