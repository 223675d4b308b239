# SPDX-License-Identifier: GPL-2.0-only
# The disassemblers, on what an assembler made and on bytes that make no sense.

# shellcheck source=/dev/null
. "$TESTS/objdump.sh"

# assemble TRIPLE SOURCE [FLAG...]: into the file "code".
assemble() {
	need llvm-mc
	llvm-mc -triple "$1" -filetype=obj -o code.o "${@:2}"
	llvm-objcopy -O binary -j .text code.o code
}

# agrees_with_objdump ARCH little|big MACHINE
agrees_with_objdump() {
	need_objdump_for "$3"
	disasm "$1" "$2" code | normalize_insns >ours
	objdump_insns "$3" "$2" code | normalize_insns >theirs
	assert_between "$(wc -l <theirs)" 15 200 instructions
	diff -u theirs ours
}

bytes() {
	printf '%b' "$(sed 's/ //g; s/../\\x&/g' <<<"$*")" >code
}

test_x86_agrees_with_objdump() {
	assemble x86_64 "$FIXTURES/disasm/x86_64.s"
	agrees_with_objdump x86_64 little i386:x86-64
}

test_arm64_agrees_with_objdump() {
	assemble aarch64 "$FIXTURES/disasm/aarch64.s" -mattr=+v8.5a
	agrees_with_objdump aarch64 little aarch64

	# Only data is big-endian there.
	diff <(disasm aarch64 little code) <(disasm aarch64_be big code)
}

test_s390x_agrees_with_objdump() {
	assemble s390x "$FIXTURES/disasm/s390x.s"
	agrees_with_objdump s390x big s390:64-bit
}

test_ppc64_agrees_with_objdump_in_both_orders() {
	assemble powerpc64le "$FIXTURES/disasm/ppc64.s" -mcpu=pwr10
	agrees_with_objdump ppc64le little powerpc:common64
	assemble powerpc64 "$FIXTURES/disasm/ppc64.s" -mcpu=pwr10
	agrees_with_objdump ppc64 big powerpc:common64
}

test_riscv_goes_as_far_as_capstone() {
	assemble riscv64 "$FIXTURES/disasm/riscv64.s" -mattr=+m,+c
	if pkg-config --atleast-version=5 capstone; then
		agrees_with_objdump riscv64 little riscv:rv64
	else
		need_objdump_for riscv
		diff <(objdump_insns riscv:rv64 little code | cut -f 1) <(disasm riscv64 little code | cut -f 1)
	fi
}

test_x86_fence_and_traps_have_their_length() {
	need_objdump_for i386
	bytes f3480f1ef8 0fb9cc 67480fb93a 0fb9442408 0fb90578563412 c3
	disasm x86_64 little code >ours
	diff <(objdump_insns i386:x86-64 little code | cut -f 1) <(cut -f 1 ours)
	assert_eq "$(cut -f 2 ours | xargs)" "ibhf ud1 ud1 ud1 ud1 ret"
}

test_x86_keeps_in_step_past_what_capstone_does_not_know() {
	need_objdump_for i386
	cat >code.s <<-'END'
		tileloadd 8(%rax,%rbx,4),%tmm1; tilerelease; vgf2p8affineqb $3,0x1000(%rip),%zmm2,%zmm3
		vpdpbusd 64(%r12),%zmm17,%zmm3{%k1}; vaddph %zmm1,%zmm2,%zmm3; vpshldq $9,(%rsp),%ymm2,%ymm3
		movdir64b 0x100(%r13),%rax; rdpid %rax; gf2p8affineqb $1,%xmm1,%xmm2; hreset $1; wrussq %rax,(%rbx)
		vprotd $2,%xmm1,%xmm2; bextr $0x12345,%eax,%ebx; testw $1,(%rax); notw (%rax); enter $8,$0; ret
	END
	assemble x86_64 code.s
	diff <(objdump_insns i386:x86-64 little code | cut -f 1) <(disasm x86_64 little code | cut -f 1)
}

test_x86_masks_and_vectors_agree_with_objdump() {
	cat >code.s <<-'END'
		kmovd %k1,%r9d; kmovq %rax,%k2; kmovq 8(%rsp),%k3; kmovw %k1,(%r13); kortestd %k0,%k1
		kunpckdq %k0,%k1,%k2; kshiftrq $3,%k1,%k2; vpcmpeqb -32(%rsi,%r10,2),%ymm17,%k1{%k2}
		vpcmpltub %zmm30,%zmm9,%k1; vpcmpub $7,%xmm1,%xmm2,%k1; vptestnmb %ymm19,%ymm19,%k0
		vpternlogd $0xde,8(%rdi){1to16},%zmm17,%zmm18{%k3}{z}; vpbroadcastb 3(%rsi),%zmm16
		vpshufb 0x1234(%rip),%zmm1,%zmm2; vpxorq -64(%rdi,%rdx),%ymm17,%ymm17
		movq 16(%r12),%xmm1; movq %rax,%xmm0; cmovl %eax,%ebx; rdpkru; serialize
	END
	assemble x86_64 code.s
	agrees_with_objdump x86_64 little i386:x86-64
}

test_x86_resumes_at_the_next_line_after_unknown_bytes() {
	bytes 55 06b8000000 5d c3
	assert_eq "$(disasm x86_64 little code 0 6 | xargs)" \
		"0 push %rbp 1 .byte 0x06,0xb8,0x00,0x00,0x00 6 pop %rbp 7 ret"

	bytes 55 06 5d 48
	assert_eq "$(disasm x86_64 little code | xargs)" "0 push %rbp 1 .byte 0x06 2 pop %rbp 3 .byte 0x48"
}

test_calls_through_registers_have_their_targets() {
	echo 'movn x10, #0x6b3f; movk x10, #0x81a5, lsl #16; movk x10, #0xbe3d, lsl #32; blr x10' >code.s
	assemble aarch64 code.s
	disasm aarch64 little code >ours
	assert_grep '^c.blr x10 <0xffffbe3d81a594c0>$' ours

	echo 'lgrl %r1,to; basr %r14,%r1; lgrl %r1,to; brasl %r14,.+4096; .balign 8; to: .quad 0x3ffe020d0c0' >code.s
	assemble s390x code.s
	disasm s390x big code >ours
	assert_grep '^6.basr %r14,%r1 <0x3ffe020d0c0>$' ours
	assert_grep '^e.brasl %r14,0x100e <0x3ffe020d0c0>$' ours
	assert_grep '^18.\.quad 0x3ffe020d0c0$' ours
}

test_any_bytes_are_printed_in_order() {
	local arch

	gzip -9 <"$FIXTURES/sched-amd64.data" >noise
	head -c 30001 noise >code
	for arch in x86_64 aarch64 s390x ppc64le riscv64 mips bpf; do
		disasm "$arch" little code >ours
		assert_between "$(wc -l <ours)" 3700 30001 "instructions of $arch"
		assert_no_grep $'\t$' ours
	done
}

# What is newer than the installed bpftool, and than most kernels, in the kernel's own words.
test_bytecode_has_the_newer_instructions() {
	bytes bf21080000000000 bc21100000000000 3f21010000000000 94010100fdffffff d701000040000000 \
		9121feff00000000 0600000000000100 e500030000000000 bf00ffff00000000 bf21010001000000 \
		db21080000010000 c321f8ff10010000 c200000000000000 ff00000000000000
	disasm bpf little code | cut -f 2 >ours
	diff - ours <<-'END'
		(bf) r1 = (s8)r2
		(bc) w1 = (s16)w2
		(3f) r1 s/= r2
		(94) w1 s%= -3
		(d7) r1 = bswap64 r1
		(91) r1 = *(s8 *)(r2 -2)
		(06) gotol pc+65536
		(e5) may_goto pc+3
		(bf) r0 = &(void __percpu *)(r0)
		(bf) r1 = addr_space_cast(r2, 0, 1)
		(db) r1 = load_acquire((u64 *)(r2 +8))
		(c3) store_release((u32 *)(r1 -8), r2)
		(c2) nospec
		(ff) unknown dst=0 src=0 off=0 imm=0
	END
}

test_bytecode_reads_alike_in_both_orders() {
	printf '%s\n' 'r1 = *(u16 *)(r2 - 300)' 'r3 = 0x123456789abc ll' 'if r4 s> -7 goto +2' exit >code.s
	assemble bpfel code.s
	disasm bpf little code >expected
	assemble bpfeb code.s
	disasm bpf big code | diff expected -
	diff - <(cut -f 2 expected) <<-'END'
		(69) r1 = *(u16 *)(r2 -300)
		(18) r3 = 0x123456789abc
		(65) if r4 s> 0xfffffff9 goto pc+2
		(95) exit
	END
}
