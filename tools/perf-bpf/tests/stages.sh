# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For tests and benchmarks of inlined functions, most of which run tools/staged.bpf.c.
# shellcheck source=zoo.sh
. "$TESTS/zoo.sh"

# shellcheck disable=SC2034 # for the tests
STAGED=$BUILD/tests/tools/staged.bpf.o

# compile_bpf SOURCE OBJECT [FLAG...]
compile_bpf() {
	need clang
	clang -target bpf -O2 -g -fdebug-compilation-dir=. -idirafter "/usr/include/$(uname -m)-linux-gnu" \
		"${@:3}" -c "$1" -o "$2"
}

# rebuild OBJECT [FLAG...]: staged.bpf.c again.
rebuild() {
	cp "$TESTS/tools/staged.bpf.c" .
	compile_bpf staged.bpf.c "$@"
	rm staged.bpf.c
}

# of_prog PROGRAM FILTER [OPTION...]: jq's FILTER on its row in perf.data. Warnings go to "warnings".
of_prog() {
	perf-bpf progs -i perf.data -v --format json --prog "$1" "${@:3}" 2>warnings |
		jq -r ".programs[0] | $2"
}

# stage_names PROGRAM [OPTION...]: the functions that have a twentieth of it or more.
stage_names() {
	# shellcheck disable=SC2016 # it is jq's variable
	of_prog "$1" '.total as $all | [.inlined[] | select(.total * 20 > $all).name] | sort | join(" ")' "${@:2}"
}

# Only arithmetic is the same in an object and in the kernel.
arithmetic() {
	grep '^.[47cf]'
}

# disassemble OBJECT FUNCTION. By name alone, llvm-objdump would stop at the first label.
disassemble() {
	local start section size

	read -r start section size < <(llvm-objdump -t "$1" |
		awk -v name="$2" '$3 == "F" && $NF == name { print $1, $4, $5 }')
	llvm-objdump -d -j "$section" --start-address="0x$start" --stop-address=$((0x$start + 0x$size)) "$1"
}

nr_in_common() {
	diff --minimal --unchanged-line-format=$'.\n' --old-line-format= --new-line-format= "$1" "$2" |
		wc -l || true
}

# compare_chains OBJECT FUNCTION: for that function in perf.data, prints how many instructions could be
# paired with the object's by their bytes, and for how many of those LLVM gives the chain that we do.
compare_chains() {
	need llvm-dwarfdump
	[ "$1.dwarf" -nt "$1" ] || llvm-dwarfdump -v --debug-info "$1" >"$1.dwarf"
	awk -f "$TESTS/chains.awk" "$1.dwarf" <(disassemble "$1" "$2") | arithmetic >theirs
	perf-bpf annotate --bpf-object "$1" --view bytecode --format json "$2" |
		jq -r --arg name "$2" 'first(.functions[] | select(.name == $name)).bytecode[] |
			"\(.bytes)\t\([.inlined | reverse[] | " \(.name):\(.line)"] | join(""))"' |
		arithmetic >ours
	echo "$(nr_in_common <(cut -f 1 theirs) <(cut -f 1 ours)) $(nr_in_common theirs ours)"
}
