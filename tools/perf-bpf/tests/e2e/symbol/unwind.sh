# SPDX-License-Identifier: GPL-2.0-only
# Call chains from copies of the user's stack.

# shellcheck source=tools/perf-bpf/tests/symbols.sh
. "$TESTS/symbols.sh"

# chain [OPTION...]: the functions of perf.data's chains, innermost first, a sample to a line.
chain() {
	perf-bpf script -F ip,sym "$@" | sed 's/^\s*[0-9a-f]\+ //' |
		awk -v RS= -F '\n' '{ $1 = $1; print }'
}

# link TARGET: assembles stdin into lib.so, whose addresses are its offsets.
link() {
	need ld.lld
	clang --target="$1" -c -x assembler - -o lib.o
	ld.lld -shared -z separate-loadable-segments --eh-frame-hdr lib.o -o lib.so
}

# snapshots ARCH REGISTER-MASK, with the forge's snapshot lines on stdin.
snapshots() {
	{ printf 'user-stacks %s\nfeature 6 %s\n' "$2" "$1" && mapped "$PWD/lib.so" && cat; } |
		forge perf.data
}

x86_64_code() {
	cat <<-'EOF'
		leaf:	.cfi_startproc
			push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset %rbx, -16
			nop
			pop %rbx; .cfi_adjust_cfa_offset -8
			ret
			.cfi_endproc
		by_rbx:	.cfi_startproc; .cfi_def_cfa %rbx, 8
			call leaf
			.cfi_endproc
		by_expression: .cfi_startproc
			.cfi_escape 0x0f, 5, 0x77, 0, 0x06, 0x38, 0x22 # *(%rsp) + 8
			call leaf
			.cfi_endproc
		signal:	.cfi_startproc; .cfi_signal_frame
			call leaf
			.cfi_endproc
		no_rules: call leaf
		top:	.cfi_startproc; .cfi_undefined %rip
			call leaf
			.cfi_endproc
	EOF
}

# Each snapshot has %rbx, %rbp, %rsp and %rip, and then the stack from 7000.
check_x86_64() {
	local leaf top

	leaf=$(at lib.so leaf) top=$(at lib.so top 5)
	snapshots x86_64 1c2 <<-EOF
		snapshot 1 $leaf 0 0 7000 $leaf $top $top
		snapshot 1 $leaf 0 0 7000 $(at lib.so leaf 1) 7018 $(at lib.so by_rbx 5) 0 $top
		snapshot 1 $leaf 7010 0 7000 $(at lib.so leaf 3) $(at lib.so by_rbx 5) 0 $top
		snapshot 1 $leaf 0 0 7000 $leaf $(at lib.so by_expression 5) 7018 0 $top
		snapshot 1 $leaf 0 7010 7000 $leaf $(at lib.so no_rules 5) 0 0 $top
		snapshot 1 $leaf 9000 0 7000 $leaf $(at lib.so by_rbx 5) $top
	EOF
	diff - <(chain) <<-EOF
		leaf top
		leaf by_rbx top
		leaf by_rbx top
		leaf by_expression top
		leaf no_rules top
		leaf by_rbx
	EOF
}

test_x86_64() {
	x86_64_code | link x86_64-linux
	check_x86_64
}

# What a signal interrupted has made no call, so its address is not moved back into one.
test_signal_frames() {
	x86_64_code | link x86_64-linux
	snapshots x86_64 180 <<<"snapshot 1 0 7000 $(at lib.so leaf) $(at lib.so signal 5) $(at lib.so top)"
	assert_eq "$(chain)" 'leaf signal top'
}

test_debug_frame() {
	{ echo '.cfi_sections .debug_frame' && x86_64_code; } | link x86_64-linux
	check_x86_64
}

# Each snapshot has x29, x30, sp and pc, and then the stack from 7000.
test_arm64() {
	local leaf top

	link aarch64-linux <<-'EOF'
		leaf:	.cfi_startproc
			ret
			.cfi_endproc
		signs:	.cfi_startproc
			hint #25; .cfi_negate_ra_state
			str x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x30, -16
			bl leaf
			.cfi_endproc
		by_x29:	.cfi_startproc; .cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8
			bl leaf
			.cfi_endproc
		no_rules: bl leaf
		top:	.cfi_startproc; .cfi_undefined x30
			bl leaf
			.cfi_endproc
	EOF
	leaf=$(at lib.so leaf) top=$(at lib.so top 4)
	snapshots aarch64 1e0000000 <<-EOF
		snapshot 1 $leaf 0 $top 7000 $leaf 0
		snapshot 1 $leaf 0 $(at lib.so signs 12) 7000 $leaf 002a0000$top 0
		snapshot 1 $leaf 7008 $(at lib.so by_x29 4) 7000 $leaf 0 7018 $(at lib.so no_rules 4) 0 $top
		snapshot 1 $leaf 0 $leaf 7000 $leaf 0
	EOF
	diff - <(chain) <<-EOF
		leaf top
		leaf signs top
		leaf by_x29 no_rules top
		leaf
	EOF
}

# Each snapshot has pc, ra and sp, and then the stack from 7000.
test_riscv64() {
	link riscv64-linux <<-'EOF'
		.option norelax
		leaf:	.cfi_startproc
			ret
			.cfi_endproc
		saves:	.cfi_startproc; .cfi_def_cfa_offset 16; .cfi_offset ra, -8
			.4byte 0
			.cfi_endproc
		top:	.cfi_startproc; .cfi_undefined ra
			.4byte 0
			.cfi_endproc
	EOF
	snapshots riscv64 7 <<<"snapshot 1 0 $(at lib.so leaf) $(at lib.so saves 4) 7000 0 $(at lib.so top 4)"
	assert_eq "$(chain)" 'leaf saves top'
}

test_a_32_bit_program() {
	need_root
	need_perf
	need ld.lld
	cat >spin.c <<-'EOF'
		static volatile int sink;
		__attribute__((noinline)) void inner(void) { while (++sink < 50000000); }
		__attribute__((noinline)) void outer(void) { inner(); sink++; }
		void _start(void) { outer(); __asm__("int $0x80" : : "a"(1), "b"(0)); }
	EOF
	clang --target=i386-linux -O2 -fomit-frame-pointer -nostdlib -static -fuse-ld=lld spin.c -o spin
	./spin || skip "this machine does not run i386 programs"
	"${PERFS[0]}" record -q -N -e cpu-clock:u -F 999 --call-graph dwarf ./spin
	assert_grep '^inner outer _start' <(chain)
}

# Built without frame pointers, with a callback from libc and an inlined call on the way.
record_program() {
	need_root
	need_perf
	cat >spin.c <<-'EOF'
		#include <stdlib.h>
		#include <time.h>
		static volatile int sink;
		static inline __attribute__((always_inline)) void spin(void)
		{
			for (int i = 0; i < 1000000; i++)
				sink++;
		}
		static int order(const void *a, const void *b) { spin(); return a < b; }
		__attribute__((noinline)) void outer(void) { int v[2]; qsort(v, 2, 4, order); sink++; }
		int main(void) { while (clock() < CLOCKS_PER_SEC / 3) outer(); return 0; }
	EOF
	cc -O2 -g -fomit-frame-pointer spin.c -o spin
	"${PERFS[0]}" record -q -N -e cpu-clock:u -F 999 --call-graph dwarf ./spin
}

test_a_real_program_unwinds_to_its_start() {
	record_program
	chain >chains
	assert_grep '^spin \(inlined\) order .*qsort.* outer main .*_start$' chains
	assert_no_grep 'order' <(grep -v ' outer main .*_start$' chains)
}

test_a_real_program_unwinds_as_in_perf() {
	local perf

	record_program
	chain --no-inline | grep ^order >ours
	for perf in "${PERFS[@]}"; do
		"$perf" script -F ip,sym --no-inline | sed 's/^\s*[0-9a-f]\+ //' |
			awk -v RS= -F '\n' '/^order/ { $1 = $1; print }' | diff - ours
	done
}

test_a_report_has_a_row_for_an_inlined_function() {
	record_program
	perf-bpf report --stdio -s sym >out
	assert_grep '^ +(9[0-9]|100)\.[0-9]+% .* \[\.\] spin \(inlined\)$' out
	assert_grep '^ +spin \(inlined\)$' out
	assert_no_grep inlined <(perf-bpf report --stdio -s sym --no-inline)
}

test_calls_recorded_as_branches_are_perfs_chain() {
	local perf

	need_perf
	printf '%s\n' lbr 'comm 1 test' 'calls 1 3010 2020 3000 1010 2000' | forge perf.data
	assert_eq "$(perf-bpf script -F ip | xargs)" '3000 2020 1010'
	for perf in "${PERFS[@]}"; do
		diff <("$perf" script -F ip) <(perf-bpf script -F ip)
	done

	printf '%s\n' lbr 'comm 1 test' 'calls 1 1008' | forge perf.data
	assert_eq "$(perf-bpf script -F ip | xargs)" 1008 "the chain of a sample with no calls"
}
