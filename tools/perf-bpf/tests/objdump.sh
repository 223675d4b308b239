# SPDX-License-Identifier: GPL-2.0-only
# For tests that hold our instructions against objdump's.

# Reads "OFFSET<tab>TEXT", and takes out what is only spelling: comments, spaces, the base of
# numbers (of which the low 32 bits stay), zeroes and ones that go without saying, and synonyms.
normalize_insns() {
	awk -F '\t' '
	function number(text,    sign, value, i) {
		sign = sub(/^-/, "", text) ? -1 : 1
		if (sub(/^0x/, "", text)) {
			for (i = length(text) > 8 ? length(text) - 7 : 1; i <= length(text); i++)
				value = 16 * value + index("123456789abcdef", substr(text, i, 1))
		} else {
			value = text % 2^32
		}
		return sprintf("%.0f", (sign * value + 2^32) % 2^32)
	}
	{
		text = tolower($2)
		sub(/ *(\/\/|# |<).*/, "", text)
		gsub(/[#$]/, "", text)
		for (rest = text " "; match(rest, /[ ,(:*[]-?(0x[0-9a-f]+|[0-9]+)/); ) {
			done = done substr(rest, 1, RSTART) number(substr(rest, RSTART + 1, RLENGTH - 1))
			rest = substr(rest, RSTART + RLENGTH)
		}
		text = done rest
		done = ""

		gsub(/ 0\(/, " (", text); gsub(/,0\(/, ",(", text); gsub(/,(0|1|%r0)\)/, ")", text)
		sub(/^b\.hs/, "b.cs", text); sub(/^b\.lo/, "b.cc", text)
		if (text ~ /^cl?g?[ri]j/) {
			sub(/he /, "nl ", text); sub(/le /, "nh ", text); sub(/lh /, "ne ", text)
		}
		if (text ~ /^(s[ah][lr]|ro[lr])[bwlq]? +1,/)
			sub(/1,/, "", text)
		gsub(/ /, "", text)
		print $1, text
	}'
}

# objdump_insns MACHINE little|big FILE
objdump_insns() {
	objdump -D -z -w --no-show-raw-insn -b binary -m "$1" --endian="$2" "$3" |
		sed -n 's/\t/ /2g; s/^ *\([0-9a-f]*\):\t/\1\t/p'
}

need_objdump_for() {
	need objdump
	objdump -i >objdump.targets
	grep -q "^  ${1%%:*}" objdump.targets || skip "objdump cannot do $1; install binutils-multiarch"
}
