// SPDX-License-Identifier: GPL-2.0-only
/*
 * Converts what the copier sends, which is the kernel's internal form of a program, into what the
 * info call gives.
 */
#include "capture/bpf/copy.h"

#include "capture/bpf/copier.h"

/* Opcodes and modes that never leave the kernel. */
#define OP_TAIL_CALL 0xf0
#define OP_CALL_ARGS 0xe0
#define MODE_PROBE_MEM 0x20
#define MODE_PROBE_MEM32 0xa0

/*
 * The arrays that the info call withholds from a user who may not see kernel addresses. Only some
 * kernels withhold the bytecode, so we always do.
 */
#define SECRET_ARRAYS                                                             \
	(BIT(PROG_JITED_INSNS) | BIT(PROG_XLATED_INSNS) | BIT(PROG_JITED_KSYMS) | \
	 BIT(PROG_JITED_FUNC_LENS) | BIT(PROG_JITED_LINE_INFO))

/* An array that the program has no room for is left out. */
static void put(struct prog *prog, enum prog_array array, u32 index, const void *data, size_t size)
{
	void *to = (void *)prog__item(prog, array, index);

	if (to)
		memcpy(to, data, size);
}

static bool take_array(struct cursor *in, struct prog *prog, enum prog_array array, u64 size)
{
	const void *bytes;

	if (!cursor__bytes(in, size, &bytes))
		return false;
	put(prog, array, 0, bytes, size);
	return true;
}

/* Without @prog, it only adds up the code. */
static bool take_funcs(struct cursor *in, u32 nr, struct prog *prog, u32 *code_size)
{
	struct copy_func func;
	const void *code;

	*code_size = 0;
	for (u32 i = 0; i < nr; i++) {
		if (!cursor__copy(in, sizeof(func), &func) || !cursor__bytes(in, func.len, &code))
			return false;
		if (prog) {
			put(prog, PROG_JITED_INSNS, *code_size, code, func.len);
			put(prog, PROG_JITED_KSYMS, i, &func.addr, sizeof(func.addr));
			put(prog, PROG_JITED_FUNC_LENS, i, &func.len, sizeof(func.len));
			put(prog, PROG_TAGS, i, func.tag, sizeof(func.tag));
		}
		*code_size += func.len;
	}
	return true;
}

static struct copy_map map_at(const void *maps, u32 index)
{
	struct copy_map map;

	memcpy(&map, (const u8 *)maps + index * sizeof(map), sizeof(map));
	return map;
}

static void name_map(struct bpf_insn insn[2], const void *maps, u32 nr_maps)
{
	u64 addr = (u64)insn[1].imm << 32 | (u32)insn[0].imm;

	for (u32 i = 0; i < nr_maps; i++) {
		struct copy_map map = map_at(maps, i);

		if (addr != map.addr && addr - map.value_addr >= map.value_size)
			continue;
		insn[0].src_reg = addr == map.addr ? BPF_PSEUDO_MAP_FD : BPF_PSEUDO_MAP_VALUE;
		insn[0].imm = map.id;
		insn[1].imm = addr == map.addr ? 0 : addr - map.value_addr;
		return;
	}
}

/*
 * The info call gives a call's distance in @off, and the callee's index in @imm. Older kernels keep
 * it that way too, but newer ones keep the distance in @imm.
 */
static void number_callee(struct bpf_insn *insn, u32 at, struct cursor funcs)
{
	u32 target = at + insn->imm + 1, index = 0, start = 0;
	struct copy_func func;

	for (; start < target && cursor__copy(&funcs, sizeof(func), &func); index++) {
		cursor__skip(&funcs, func.len);
		start += func.nr_insns;
	}
	insn->off = insn->imm == (int16_t)insn->imm ? insn->imm : 0;
	insn->imm = index;
}

static void make_public(struct prog *prog, struct cursor funcs, const void *maps, u32 nr_maps)
{
	u32 nr_insns = prog__count(prog, PROG_XLATED_INSNS) / sizeof(struct bpf_insn);
	struct bpf_insn *insn = (void *)prog__item(prog, PROG_XLATED_INSNS, 0);

	for (u32 at = 0; at < nr_insns; at++, insn++) {
		u8 class = BPF_CLASS(insn->code), mode = BPF_MODE(insn->code);
		bool is_access = class == BPF_LDX || class == BPF_STX || class == BPF_ST;

		if (insn->code == (BPF_JMP | OP_TAIL_CALL))
			insn->imm = BPF_FUNC_tail_call;
		if (insn->code == (BPF_JMP | OP_TAIL_CALL) ||
		    insn->code == (BPF_JMP | OP_CALL_ARGS))
			insn->code = BPF_JMP | BPF_CALL;
		else if (is_access && (mode == MODE_PROBE_MEM || mode == MODE_PROBE_MEM32))
			insn->code = class | BPF_SIZE(insn->code) | BPF_MEM;
		else if (insn->code == (BPF_LD | BPF_IMM | BPF_DW) && at + 1 < nr_insns)
			name_map(insn, maps, nr_maps);
		else if (insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg == BPF_PSEUDO_CALL &&
			 !insn->off && prog__nr_funcs(prog) > 1)
			number_callee(insn, at, funcs);
	}
}

static struct bpf_prog_info info_of(const struct copy_head *head)
{
	struct bpf_prog_info info = {
		.id = head->id,
		.type = head->type,
		.load_time = head->load_time,
		.created_by_uid = head->uid,
		.gpl_compatible = head->is_gpl,
		.verified_insns = head->verified_insns,
		.btf_id = head->btf_id,
		.attach_btf_obj_id = head->attach_btf_obj_id,
		.attach_btf_id = head->attach_btf_id,

		.xlated_prog_len = head->nr_insns * sizeof(struct bpf_insn),
		.nr_map_ids = head->nr_maps,
		.nr_jited_ksyms = head->nr_funcs,
		.nr_jited_func_lens = head->nr_funcs,
		.nr_prog_tags = head->nr_funcs,
		.nr_func_info = head->nr_func_infos,
		.nr_line_info = head->nr_lines,
		.nr_jited_line_info = head->nr_jited_lines,
		.func_info_rec_size = sizeof(struct bpf_func_info),
		.line_info_rec_size = sizeof(struct bpf_line_info),
		.jited_line_info_rec_size = sizeof(u64),
	};

	memcpy(info.tag, head->tag, sizeof(info.tag));
	memcpy(info.name, head->name, sizeof(info.name));
	return info;
}

int prog__from_copy(struct cursor *in, bool may_see_code, struct prog **result)
{
	struct prog *prog __autofree = NULL;
	struct bpf_prog_info info;
	struct copy_head head;
	struct cursor funcs, again;
	const void *maps;

	if (!cursor__copy(in, sizeof(head), &head) || head.nr_funcs > PROG_MAX_FUNCS)
		return -EBADMSG;
	info = info_of(&head);
	funcs = again = *in;
	if (!take_funcs(in, head.nr_funcs, NULL, &info.jited_prog_len) ||
	    !cursor__array(in, head.nr_maps, sizeof(struct copy_map), &maps))
		return -EBADMSG;

	prog = prog__new(&info, may_see_code ? PROG_ALL_ARRAYS : PROG_ALL_ARRAYS & ~SECRET_ARRAYS);
	if (!prog)
		return -ENOMEM;
	prog->code_withheld = !may_see_code && info.jited_prog_len;

	if (!take_funcs(&again, head.nr_funcs, prog, &info.jited_prog_len) ||
	    !take_array(in, prog, PROG_XLATED_INSNS, info.xlated_prog_len) ||
	    !take_array(in, prog, PROG_FUNC_INFO,
			(u64)info.nr_func_info * info.func_info_rec_size) ||
	    !take_array(in, prog, PROG_LINE_INFO,
			(u64)info.nr_line_info * info.line_info_rec_size) ||
	    !take_array(in, prog, PROG_JITED_LINE_INFO, info.nr_jited_line_info * sizeof(u64)) ||
	    cursor__left(in) != head.btf_size)
		return -EBADMSG;

	for (u32 i = 0; i < head.nr_maps; i++)
		put(prog, PROG_MAP_IDS, i, &(u32){ map_at(maps, i).id }, sizeof(u32));
	make_public(prog, funcs, maps, head.nr_maps);
	*result = take_pointer(prog);
	return 0;
}
