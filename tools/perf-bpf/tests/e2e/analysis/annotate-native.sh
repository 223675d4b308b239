# SPDX-License-Identifier: GPL-2.0-only
# annotate on user and kernel code.
. "$TESTS/native.sh"
. "$TESTS/objdump.sh"
. "$TESTS/recording.sh"

KERNEL=ffffffff81000000

# query FILTER [ARGUMENT...]: jq on the first function.
query() {
	perf-bpf annotate --format json "${@:2}" | jq -r ".functions[0] | $1"
}

line_of() {
	grep -n "$1" native.c | cut -d : -f 1
}

# agrees_with_objdump FILE JSON [ADDRESS]: in where each instruction starts, and in its bytes.
agrees_with_objdump() {
	local start size address bytes

	start=${3:-$(jq -r '.functions[0].address' "$2")}
	size=$(jq '.functions[0].insns[-1] | .offset + (.bytes | length) / 2' "$2")
	objdump -d -z -w --start-address="$start" --stop-address="$(printf 0x%x $((start + size)))" "$1" |
		awk -F '\t' '/^ *[0-9a-f]+:\t/ { gsub(/[ :]/, "", $1); gsub(/ /, "", $2); print $1, $2 }' |
		while read -r address bytes; do echo "$((0x$address - start)) $bytes"; done >theirs
	assert_between "$(wc -l <theirs)" 5 100000 instructions
	jq -r '.functions[0].insns[] | "\(.offset) \(.bytes)"' "$2" | diff -u theirs -
}

test_lines_calls_and_inlined_functions_get_their_samples() {
	need jq
	build_libraries
	forge_calls
	perf-bpf annotate outer -n >out 2>err
	assert_empty err
	assert_grep '^ TOTAL   SELF  outer  \(native\.so at 0x[0-9a-f]+\)  /.*/native\.c$' out
	assert_grep "^ +3 +native\.c:$(line_of 'calls inner') +sum \+= inner" out
	assert_grep '^ +3 in inner$' out
	assert_grep '^ +0 : +[0-9a-f]+: +(call|bl) inner  \(total 3\)$' out
	assert_grep ': +(call|bl) imported@plt$' out
	assert_grep 'in mix at native\.c:[0-9]+ \(inlined\)' out
	perf-bpf annotate -s outer -n | diff out -
	perf-bpf annotate -i - outer -n <perf.data | diff out -

	assert_eq "$(query '[.prog_id, .type, .object, .code_from, .self, .total] | @csv' outer)" \
		',"user","native.so","file",1,4'
	perf-bpf annotate outer --format csv >out.csv
	assert_grep '^prog_id,.*,total,object$' out.csv
	assert_grep '^,outer,call,.*,inner,,0,3,native\.so$' out.csv

	# Without a name, they are in order of their own samples.
	assert_eq "$(perf-bpf annotate | awk '$1 == "TOTAL" { print $3 }' | xargs)" 'inner outer'
	refuses "no sample in a function 'imported'" perf-bpf annotate imported
	refuses 'outer is not BPF' perf-bpf annotate outer --view bytecode
}

test_lines_are_those_of_addr2line() {
	local start offset line

	need jq
	build_libraries
	forge_calls
	start=$(query .address outer)
	query '.insns[] | "\(.offset) \(.line)"' outer | while read -r offset line; do
		printf '%x\n' $((start + offset)) >&3
		echo "$line"
	done >ours 3>addresses
	assert_between "$(sort -u ours | wc -l)" 5 15 lines
	addr2line -e native.so <addresses | sed 's/.*://; s/ .*//' | diff - ours
}

test_calls_are_named_on_every_machine() {
	need clang
	need ld.lld
	need_objdump_for aarch64

	NATIVE_CC='clang --target=aarch64-linux-gnu -fuse-ld=lld' build_libraries -Wl,-z,separate-loadable-segments
	forge_calls
	perf-bpf annotate outer -n --stdio2 >out
	assert_grep '^ +3 +[0-9a-f]+: bl inner$' out
	assert_grep ': bl imported@plt$' out
	assert_grep ': ldr x[0-9]+, \[x[0-9]+, #0x[0-9a-f]+\] <counter>$' out
	objdump -d --disassemble=outer native.so | awk '$3 == "adrp" { print "0x" $5 }' >pages
	awk '/: adrp / { print $NF }' out | diff pages -

	NATIVE_CC='clang --target=i386-linux-gnu -fuse-ld=lld' build_libraries -Wl,-z,separate-loadable-segments
	forge_calls
	perf-bpf annotate outer -n --stdio2 >out
	assert_grep '^ +3 +[0-9a-f]+: calll? inner$' out

	NATIVE_CC='clang --target=x86_64-linux-gnu -fuse-ld=lld' build_libraries -Wl,-z,separate-loadable-segments -fno-plt
	forge_calls
	perf-bpf annotate outer >out
	assert_grep '\(%rip\)(,%r[a-z0-9]+)? <imported>$' out
}

test_libc_is_in_step_with_objdump() {
	local libc

	[ "$(uname -m)" = x86_64 ] || skip "it is about instructions of many sizes"
	libc=$(ldd "$(command -v sh)" | awk '/libc\.so/ { print $3 }')
	objcopy -O binary -j .text "$libc" text

	# The string functions are near the end. The cut may be inside an instruction.
	tail -c 300000 text >code
	objdump_insns i386:x86-64 little code | sed -n '/^...\t/,$p' >theirs
	COMPILED=1 disasm x86_64 little code | sed -n '/^...\t/,$p' >ours
	cmp <(cut -f 1 theirs) <(cut -f 1 ours)

	paste theirs ours | awk -F '\t' '$2 ~ /%k[0-7]|mm(1[6-9]|[23][0-9])/ && $4 !~ /^\.byte/ {
		print $1 "\t" $2 >"their-vectors"; print $3 "\t" $4 >"our-vectors" }'
	[ -s our-vectors ] || skip "this libc has no AVX-512"
	diff <(normalize_insns <their-vectors) <(normalize_insns <our-vectors)
}

test_counts_are_perfs() {
	local start offsets offset samples

	need jq
	need_perf_from 6.1
	build_libraries
	offsets=$(objdump -d --disassemble=outer native.so | sed -n 's/^ *\([0-9a-f]*\):\t.*\t.*/\1/p')
	{
		echo "feature 6 $(uname -m)"
		mapped "$PWD/native.so"
		for offset in $offsets; do
			for ((samples = 0x$offset % 5; samples; samples--)); do
				printf 'sample 1 %x\n' $((0x$BASE + 0x$offset))
			done
		done
	} | forge perf.data

	start=$(query .address outer)
	query '.insns[] | select(.samples > 0) | "\(.offset) \(.samples)"' outer |
		while read -r offset samples; do printf '%x %u\n' $((start + offset)) "$samples"; done >ours
	assert_between "$(wc -l <ours)" 10 100 'sampled instructions'
	"$PERF" annotate --stdio -n -s outer | awk '$1 > 0 && $2 == ":" && $3 ~ /^[0-9a-f]+:$/ {
		sub(/:/, "", $3); print $3, $1 }' | diff - ours
}

test_a_system_call_and_the_vdso_are_annotated() {
	need_root
	need jq
	cat >clock.c <<-'END'
		#include <time.h>
		#include <unistd.h>
		int main(void)
		{
			while (clock() < CLOCKS_PER_SEC / 5)
				for (int i = 0; i < 10000; i++)
					i % 50 ? time(0) : getppid();
			return 0;
		}
	END
	cc -O1 clock.c -o clock
	perf-bpf record -g -e cpu-clock -F "$RATE" -- ./clock
	perf-bpf annotate --native --format json >out.json
	jq -e 'all(.functions[]; .self == ([.insns[].samples] | add))' out.json
	jq -e 'any(.functions[]; .object == "[vdso]" and (.insns | length) > 3)' out.json
	jq -e 'any(.functions[] | select(.name | test("getppid")).insns[];
		(.text | test("^(syscall|svc)")) and .total > .samples)' out.json
}

test_source_is_read_only_if_it_can_be_trusted() {
	build_libraries
	forge_calls
	perf-bpf annotate outer >out
	assert_grep 'calls inner' out

	# A copy of the binary says nothing about the files of this machine.
	mkdir -p "root$PWD"
	mv native.so "root$PWD"
	perf-bpf annotate outer --symfs root >out 2>err
	assert_no_grep 'calls inner' out
	assert_grep 'no text for the lines of outer; give --source-dir' err
	perf-bpf annotate outer --symfs root --source-dir . >out
	assert_grep 'calls inner' out
	mv "root$PWD/native.so" .

	touch -d tomorrow native.c
	perf-bpf annotate outer >out 2>err
	assert_no_grep 'calls inner' out
	assert_grep 'native\.c has changed since' err

	mv native.c secret
	touch -d yesterday secret
	ln -s secret native.c
	perf-bpf annotate outer >out
	assert_no_grep 'calls inner' out

	rm native.c
	mkfifo native.c
	timeout 20 perf-bpf annotate outer >out
	timeout 20 perf-bpf annotate outer --source-dir . >out
	assert_grep 'native\.c:[0-9]+$' out

	[ "$(id -u)" = 0 ] || return 0
	mv secret native.c
	chown 12345 native.so
	perf-bpf annotate outer >out
	assert_no_grep 'calls inner' out
}

test_a_debug_file_has_names_but_no_code() {
	build_libraries -Wl,--build-id
	forge_calls
	mkdir .debug
	objcopy --only-keep-debug native.so .debug/native.so
	rm native.so
	refuses 'no code for outer: .*--symfs' perf-bpf annotate outer
}

# A kernel that ran 0x200000 above where it was linked, with one sample in outer.
forge_kernel() {
	echo 'int imported(int value) { return value; } __asm__(".globl _text; _text: nop");' >rest.c
	build_native vmlinux rest.c -static -no-pie -fPIE -Wl,-Ttext=0x$KERNEL,-e,outer
	nm vmlinux | while read -r address rest; do
		printf '%x %s\n' $((0x$address + 0x200000)) "$rest"
	done | sort >kallsyms
	OUTER=$(awk '$3 == "outer" { print $1 }' kallsyms)
	{
		echo "feature 6 $(uname -m)"
		echo "mmap ffffffff ffffffff81200000 100000 $(awk '$3 == "_text" { print $1 }' kallsyms) [kernel.kallsyms]_text"
		cat
		echo "sample 1 $OUTER"
	} | forge perf.data
}

test_kernel_code_comes_from_vmlinux() {
	need jq
	[ "$(uname -m)" = x86_64 ] || skip "it compares bytes in x86's order"
	forge_kernel </dev/null
	refuses 'no code for outer: give --vmlinux, or record' perf-bpf annotate --kallsyms kallsyms

	perf-bpf annotate --vmlinux vmlinux >out
	assert_grep "outer  \(\[kernel\.kallsyms\] at 0x$OUTER\)" out
	assert_grep ': +call imported$' out
	assert_grep 'calls inner' out
	perf-bpf annotate --vmlinux vmlinux --kallsyms kallsyms --format json >out.json
	agrees_with_objdump vmlinux out.json "0x$(nm vmlinux | awk '$3 == "outer" { print $1 }')"
}

test_saved_kernel_code_is_preferred_and_checked() {
	[ "$(uname -m)" = x86_64 ] || skip "the saved code is x86's"
	forge_kernel </dev/null
	printf '%b' "$(fold -w 2 <<<"$OUTER" | tac | sed 's/^/\\x/' | tr -d '\n')" '\x04\0\0\0\x0f\x0b\xcc\x90' >note
	forge_kernel <<<'note 7 note'
	perf-bpf annotate --vmlinux vmlinux --stdio2 >out
	assert_eq "$(grep -Eo '[0-9a-f]+: .*' out)" '0: ud2'
	if command -v perf >/dev/null; then
		perf report --stats >stats
		assert_grep 'SAMPLE events: +1 ' stats
	fi

	truncate -s -1 note
	forge_kernel <<<'note 7 note'
	refuses "damaged.*kernel function's code is cut short" perf-bpf annotate --vmlinux vmlinux
}

test_a_modules_file_has_its_calls_and_lines() {
	build_native native.ko -c -fno-pic -ffunction-sections
	printf '%s\n' "$KERNEL T _text" $'ffffffffc0000000 t inner\t[native]' \
		$'ffffffffc0000100 T outer\t[native]' >kallsyms
	forge perf.data <<-END
		mmap ffffffff $KERNEL 100000 $KERNEL [kernel.kallsyms]_text
		mmap ffffffff ffffffffc0000000 1000 0 $PWD/native.ko
		sample 1 $(printf %x $((0xffffffffc0000100 + $(after native.ko outer div))))
	END
	perf-bpf annotate --kallsyms kallsyms --source-dir . >out
	assert_grep 'outer  \(\[native\]' out
	assert_eq "$(sed -En 's/.*: +(call|bl) //p' out | xargs)" 'inner imported'
	assert_grep '<counter>$' out
	assert_grep "native\.c:$(line_of mixes) +return value \* 77" out

	rm native.ko
	refuses 'no code for outer: install the file of \[native\]' perf-bpf annotate --kallsyms kallsyms
}

test_a_recording_has_the_code_of_its_kernel_functions() {
	need_guest 6.12
	mkdir empty
	perf-bpf record -g -F "$RATE" -- dd if=/dev/urandom of=zeroes bs=4k count=1500
	perf-bpf annotate --symfs empty --format json vfs_read >out.json
	assert_eq "$(jq -r '.functions[0].code_from' out.json)" recording
	jq -e '.functions[0].insns | any(.text == "call rw_verify_area")' out.json
	agrees_with_objdump /proc/kcore out.json

	# Without the notes, the code is the running kernel's.
	perf-bpf record -g -F "$RATE" --no-notes -- dd if=/dev/urandom of=zeroes bs=4k count=1500
	perf-bpf annotate --format json vfs_read >live.json
	assert_eq "$(jq -r '.functions[0].code_from' live.json)" kernel
	diff <(jq '.functions[0].insns[].text' out.json) <(jq '.functions[0].insns[].text' live.json)
}
