// SPDX-License-Identifier: GPL-2.0-only
/* Real JIT code of three machines, which perf recorded without bytecode, and bytecode to go with it. */
#include "analysis/bpf/callsite.h"

#include "analysis/bpf/map-flow.h"
#include "analysis/profile/profile.h"
#include "tests/support/unit.h"

enum {
	GLOBALS = 4,
	FLOWS,
	STAGES
};

/* clang-format off */
#define LOAD(dst, kind, id) { BPF_LD | BPF_IMM | BPF_DW, dst, kind, 0, id }
#define SECOND_HALF { 0 }
#define LOAD_MAP(dst, id) LOAD(dst, BPF_PSEUDO_MAP_FD, id)
#define MOVE(dst, src) { BPF_ALU64 | BPF_MOV | BPF_X, dst, src }
#define JUMP_IF(off) { BPF_JMP | BPF_JEQ | BPF_K, 0, 0, off }
#define CALL_SUBPROG(off) { BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, off }
#define CALL(imm) { BPF_JMP | BPF_CALL, 0, 0, 0, imm }
#define EXIT { BPF_JMP | BPF_EXIT }
/* clang-format on */

/* The loads and calls of the fixtures' main function. */
static const struct bpf_insn classify[] = {
	LOAD(1, BPF_PSEUDO_MAP_VALUE, GLOBALS),
	SECOND_HALF,
	CALL_SUBPROG(100),
	CALL_SUBPROG(100),
	LOAD_MAP(1, FLOWS),
	SECOND_HALF,
	CALL(123456),
	LOAD_MAP(2, STAGES),
	SECOND_HALF,
	CALL(BPF_FUNC_tail_call),
	EXIT,
};

static void encode(const struct bpf_insn *insns, size_t nr, bool is_big_endian, u8 *slots)
{
	for (const struct bpf_insn *insn = insns; insn < insns + nr; insn++, slots += 8) {
		memcpy(slots, insn, 8);
		slots[1] = is_big_endian ? insn->dst_reg << 4 | insn->src_reg :
					   insn->src_reg << 4 | insn->dst_reg;
		if (is_big_endian != HOST_IS_BIG_ENDIAN) {
			reverse_bytes(slots + 2, 2);
			reverse_bytes(slots + 4, 4);
		}
	}
}

static struct prog *main_function_alone(const struct perf_env *env, bool has_bytecode)
{
	struct prog_tree progs = env->progs;
	struct prog_func func = prog__func(RB_MAX(prog_tree, &progs), 0);
	struct bpf_prog_info sizes = {
		.jited_prog_len = func.len,
		.xlated_prog_len = has_bytecode ? sizeof(classify) : 0,
		.nr_jited_ksyms = 1,
		.nr_jited_func_lens = 1,
	};
	struct prog *prog = prog__new(&sizes, PROG_ALL_ARRAYS);

	assert_non_null(prog);
	memcpy((void *)prog__item(prog, PROG_JITED_INSNS, 0), func.code, func.len);
	memcpy((void *)prog__item(prog, PROG_JITED_KSYMS, 0), &func.addr, sizeof(func.addr));
	memcpy((void *)prog__item(prog, PROG_JITED_FUNC_LENS, 0), &func.len, sizeof(func.len));
	if (has_bytecode)
		encode(classify, ARRAY_SIZE(classify), perf_env__is_big_endian(env),
		       (u8 *)prog__item(prog, PROG_XLATED_INSNS, 0));
	return prog;
}

static void add_map(struct perf_env *env, u32 id, u64 addr)
{
	struct buf note __autobuf = {};
	struct cursor in;

	fact__write_map(&(struct map_facts){ .id = id, .addr = addr, .name = "flows" }, &note);
	in = cursor__over(note.data, note.len, false);
	assert_int_equal(facts__read(&env->facts, &in), 0);
}

/* "cN" for a call that is given map N, and "mN" for a constant that is map N's. */
static void describe(struct callsites *sites, const struct prog *prog, struct buf *out)
{
	const struct func_code *code;

	assert_int_equal(callsites__code(sites, prog, 0, &code), 0);
	array__for_each(insn, &code->native.insns) {
		u32 slot = func_code__origin(code, insn);
		struct callsite site;

		if (insn->kind == INSN_CALL) {
			assert_int_equal(callsites__describe(sites, code, insn, &site), 0);
			buf__printf(out, " c%u", site.map_id);
		} else if (slot != NO_SLOT) {
			buf__printf(out, " m%d", bytecode__at(&code->bytecode, slot).imm);
		}
	}
}

/* With @flows_addr, the recording has that in place of bytecode. */
static void check_machine(const char *arch, u64 flows_addr, const char *expected)
{
	struct profile_opts opts = { .recording.symbols.kernel_only = true };
	struct buf path __autobuf = {}, seen __autobuf = {};
	struct callsites sites;
	struct profile *profile;
	struct prog *prog;

	buf__printf(&path, "%s/fixtures/hot-%s.data", getenv("TESTS"), arch);
	assert_int_equal(profile__load(&profile, source__of_path(buf__string(&path)), &opts), 0);
	if (flows_addr)
		add_map(&profile->recording.session.env, FLOWS, flows_addr);

	prog = main_function_alone(profile__env(profile), !flows_addr);
	sites = callsites__for(&profile->recording);
	describe(&sites, prog, &seen);
	assert_string_equal(buf__string(&seen), expected);

	callsites__deinit(&sites);
	free(prog);
	profile__delete(profile);
	profile_opts__deinit(&opts);
}

TEST(bytecode_is_paired_with_jit_code)
{
	check_machine("amd64", 0, " m4 c0 c0 m5 c5 m6");
	check_machine("arm64", 0, " m4 c0 c0 m5 c5 m6");
	check_machine("s390x", 0, " m4 c0 c0 m5 c5 m6");
}

TEST(addresses_stand_in_for_bytecode)
{
	check_machine("amd64", 0xff27283e92deb800, " c0 c0 c5");
	check_machine("arm64", 0xffff31880272b800, " c0 c0 c5");
	check_machine("s390x", 0x10dc000, " c0 c0 c5");
}

static u32 map_at(const struct bpf_insn *insns, size_t nr, u32 slot)
{
	struct bytecode bytecode = { (const u8 *)insns, nr, HOST_IS_BIG_ENDIAN };
	struct map_ref *uses __autofree = NULL;

	assert_int_equal(map_flow__trace(&(struct prog){}, &bytecode, &uses), 0);
	return uses[slot].id;
}

TEST(a_map_survives_a_loop_unless_it_changes_there)
{
	const struct bpf_insn kept[] = { LOAD_MAP(6, FLOWS), SECOND_HALF, MOVE(1, 6),
					 CALL(1000),	     JUMP_IF(-3), EXIT };
	const struct bpf_insn changed[] = {
		LOAD_MAP(6, FLOWS),  SECOND_HALF, MOVE(1, 6),  CALL(1000),
		LOAD_MAP(6, STAGES), SECOND_HALF, JUMP_IF(-5), EXIT,
	};

	assert_int_equal(map_at(kept, ARRAY_SIZE(kept), 3), FLOWS);
	assert_int_equal(map_at(changed, ARRAY_SIZE(changed), 3), 0);
}

TEST(a_subprogram_has_a_map_only_if_all_callers_agree)
{
	struct bpf_insn insns[] = {
		LOAD_MAP(1, FLOWS),
		SECOND_HALF,
		CALL_SUBPROG(4),
		LOAD_MAP(1, FLOWS),
		SECOND_HALF,
		CALL_SUBPROG(1),
		EXIT,
		CALL(1000),
		EXIT,
	};

	assert_int_equal(map_at(insns, ARRAY_SIZE(insns), 7), FLOWS);
	insns[3].imm = STAGES;
	assert_int_equal(map_at(insns, ARRAY_SIZE(insns), 7), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytecode_is_paired_with_jit_code),
		cmocka_unit_test(addresses_stand_in_for_bytecode),
		cmocka_unit_test(a_map_survives_a_loop_unless_it_changes_there),
		cmocka_unit_test(a_subprogram_has_a_map_only_if_all_callers_agree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
