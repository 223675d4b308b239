# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# For tests that annotate fixtures/native.c, in made-up recordings.

. "$TESTS/symbols.sh"

# build_native OUTPUT [FLAG...]: from native.c here, with $NATIVE_CC.
build_native() {
	[ -f native.c ] || cp "$FIXTURES/native.c" .
	${NATIVE_CC:-cc} -O1 -g -nostdlib native.c -o "$@"
}

# build_libraries [FLAG...]: native.so, which needs libimported.so.1.
build_libraries() {
	echo 'int imported(int value) { return value * value; }' >imported.c
	${NATIVE_CC:-cc} -O1 -nostdlib -shared -fPIC imported.c -o libimported.so.1.0 \
		-Wl,-soname,libimported.so.1
	build_native native.so -shared -fPIC libimported.so.1.0 "$@"
}

# after FILE FUNCTION REGEX: the offset of what follows the first instruction that matches.
after() {
	local -a found
	mapfile -t found < <(objdump -d -w --no-show-raw-insn --disassemble="$2" "$1" |
		awk -v regex="$3" '/^ +[0-9a-f]+:/ {
			sub(/:/, "", $1)
			if (!started++ || is_next && !ended++) print $1
			is_next = $0 ~ regex
		}')
	echo $((0x${found[1]:?no /$3/ in $2} - 0x${found[0]}))
}

# Three samples in inner, called from outer, and one in outer itself.
forge_calls() {
	local back
	back=$(at native.so outer "$(after native.so outer '<inner>')")
	{
		echo callchains
		mapped "$PWD/native.so"
		echo "mmap 1 30000000 10000 0 $PWD/libimported.so.1.0"
		for _ in 1 2 3; do echo "sample 1 $(at native.so inner) $back"; done
		echo "sample 1 $(at native.so outer "$(after native.so outer div)")"
	} | forge perf.data
}
