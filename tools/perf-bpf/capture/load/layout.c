// SPDX-License-Identifier: GPL-2.0-only
#include "capture/load/layout.h"

static const struct object_func *func_at(const struct bpf_object_file *file,
					 const struct code_section *section, u64 slot)
{
	array__for_each(func, &file->funcs) {
		if (func->section == section && func->first_slot == slot)
			return func;
	}
	return NULL;
}

/* Finds the symbol that instruction @slot of @section refers to, if the compiler left that to the loader. */
static bool find_symbol(const struct bpf_object_file *file, const struct code_section *section,
			u32 slot, GElf_Sym *symbol)
{
	struct elf_section list;
	GElf_Rel relocation;

	for (size_t i = 1; i < file->nr_sections; i++) {
		Elf_Data *relocations, *symbols;

		if (!elf_file__section_at(&file->elf, i, &list) || list.header.sh_type != SHT_REL ||
		    list.header.sh_info != (size_t)(section - file->sections))
			continue;
		relocations = elf_getdata(list.scn, NULL);
		symbols = elf_getdata(elf_getscn(file->elf.elf, list.header.sh_link), NULL);
		for (int n = 0; gelf_getrel(relocations, n, &relocation); n++) {
			if (relocation.r_offset == (u64)slot * BYTECODE_SLOT_SIZE)
				return gelf_getsym(symbols, GELF_R_SYM(relocation.r_info),
						   symbol) &&
				       symbol->st_shndx < file->nr_sections;
		}
	}
	return false;
}

/* The function that instruction @slot of @caller calls, or loads the address of. */
static const struct object_func *callee_of(const struct bpf_object_file *file,
					   const struct object_func *caller, u32 slot)
{
	const struct code_section *section = caller->section;
	struct bytecode_insn insn;
	GElf_Sym symbol;
	s64 distance;

	slot += caller->first_slot;
	if (slot >= caller->end_slot)
		return NULL;
	insn = bytecode__at(&section->code, slot);
	distance = insn.nr_slots == 2 ? insn.imm / BYTECODE_SLOT_SIZE : (s64)insn.imm + 1;
	if (!find_symbol(file, section, slot, &symbol))
		return func_at(file, section, slot + distance);
	return func_at(file, &file->sections[symbol.st_shndx],
		       symbol.st_value / BYTECODE_SLOT_SIZE + distance);
}

static bool refers_to_func(const struct bpf_insn *insn)
{
	if (insn->code == (BPF_JMP | BPF_CALL))
		return insn->src_reg == BPF_PSEUDO_CALL;
	return insn->code == (BPF_LD | BPF_IMM | BPF_DW) && insn->src_reg == BPF_PSEUDO_FUNC;
}

struct start {
	bool is_start;
	const struct object_func *func;
};

/* A subprogram is appended after its first caller, so one pass meets each start before its code. */
int prog_layout__init(prog_layout *layout, const struct bpf_object_file *file,
		      const struct bpf_program *prog)
{
	const struct bpf_insn *insns = bpf_program__insns(prog);
	u32 nr = insns ? bpf_program__insn_cnt(prog) : 0;
	struct start *starts __autofree = calloc(nr + 1, sizeof(*starts));

	if (!starts)
		return -ENOMEM;
	starts[0] = (struct start){ true, bpf_object_file__find(file, bpf_program__name(prog)) };

	for (u32 slot = 0; slot < nr; slot++) {
		u32 target = slot + 1 + insns[slot].imm;
		struct placed_func *last;

		if (starts[slot].is_start &&
		    array__push(layout, (struct placed_func){ starts[slot].func, slot }))
			return -ENOMEM;
		last = &layout->items[layout->nr - 1];
		last->end_slot = slot + 1;

		if (!refers_to_func(&insns[slot]) || target >= nr || target <= slot ||
		    starts[target].is_start)
			continue;
		starts[target].is_start = true;
		if (last->func)
			starts[target].func = callee_of(file, last->func, slot - last->first_slot);
	}
	return 0;
}

const struct bpf_line *prog_layout__line(const prog_layout *layout, u32 slot)
{
	const struct bpf_line *found = NULL;

	array__for_each(placed, layout) {
		const struct object_func *func = placed->func;

		if (!func || slot < placed->first_slot || slot >= placed->end_slot)
			continue;
		for (u32 i = 0; i < func->nr_lines; i++) {
			if (func->lines[i].insn - func->first_slot > slot - placed->first_slot)
				break;
			found = func->lines[i].line ? &func->lines[i] : found;
		}
	}
	return found;
}
