// SPDX-License-Identifier: GPL-2.0-only
/* Gives the instructions of a BPF function their text, with names in place of addresses. */
#include "analysis/annotate/code-ops.h"
#include "analysis/bpf/map-name.h"

struct describer {
	struct annotation *annotation;
	const struct func_code *code;
	struct callsites *sites;
	const struct annotator *annotator;
	struct callsite *calls; /* by slot, from the function's first */
	u32 first_slot;
	struct buf name, text;
};

static void describer__deinit(struct describer *describer)
{
	free(describer->calls);
	buf__deinit(&describer->name);
	buf__deinit(&describer->text);
}

static int keep_text(struct describer *describer, struct annotated_insn *insn)
{
	insn->text = arena__strdup(&describer->annotation->arena, buf__string(&describer->text));
	describer->text.len = describer->name.len = 0;
	return insn->text ? describer->text.err ?: describer->name.err : -ENOMEM;
}

/* NULL unless @insn leads to the start of an instruction in this function. */
static const struct insn *local_target(const struct func_code *code, const struct insn *insn)
{
	u64 offset = insn->value - code->func.addr;
	const struct insn *target = native_code__at(&code->native, offset);

	if ((insn->kind != INSN_JUMP && insn->kind != INSN_CALL) || !insn->value_len || !target ||
	    target->offset != offset)
		return NULL;
	return target;
}

static struct annotated_insn *entry_of(const struct describer *describer, const struct insn *insn)
{
	return &describer->annotation->insns.items[insn - describer->code->native.insns.items];
}

static int list_insns(struct describer *describer)
{
	const struct func_code *code = describer->code;
	insn_list *insns = &describer->annotation->insns;
	u32 nr_labels = 0;

	insns->items = calloc(code->native.insns.nr + 1, sizeof(*insns->items));
	if (!insns->items)
		return -ENOMEM;

	array__for_each(insn, &code->native.insns)
		insns->items[insns->nr++] = (struct annotated_insn){
			insn->offset, insn->size, code->func.code + insn->offset
		};
	array__for_each(insn, &code->native.insns) {
		const struct insn *target = local_target(code, insn);

		if (target)
			entry_of(describer, target)->label = 1;
	}
	for (size_t i = 0; i < insns->nr; i++) {
		if (insns->items[i].label)
			insns->items[i].label = ++nr_labels;
	}
	return 0;
}

static int name_constant(struct describer *describer, const struct insn *insn,
			 struct annotated_insn *entry, const char **name)
{
	const struct perf_env *env = &describer->sites->recording->session.env;
	const struct map_facts *map = facts__map_at(&env->facts, insn->value);
	const struct prog *prog = describer->code->func.prog;
	u32 slot = func_code__origin(describer->code, insn);
	struct bytecode_insn load;
	int err;

	if (slot == NO_SLOT && map)
		return callsites__map_name(describer->sites, prog, map->id, name);
	if (slot == NO_SLOT) {
		/*
		 * Name a constant only if it is exactly a symbol's address, and not one plus an
		 * offset.
		 */
		err = callsites__code_name(describer->sites, prog, insn->value, name);
		if (*name && strchr(*name, '+'))
			*name = NULL;
		return err;
	}

	load = bytecode__at(&describer->code->bytecode, slot);
	if (load.src != BPF_PSEUDO_MAP_VALUE)
		return callsites__map_name(describer->sites, prog, load.imm, name);

	map__print_place(env, prog, load.imm, load.imm_high, &describer->name);
	*name = buf__string(&describer->name);
	return callsites__map_name(describer->sites, prog, load.imm, &entry->map);
}

static int describe_insn(struct describer *describer, const struct insn *insn,
			 struct annotated_insn *entry)
{
	const struct insn *target = local_target(describer->code, insn);
	u32 slot = func_code__origin(describer->code, insn);
	struct callsite site = {};
	const char *name = NULL;
	int err = 0;

	if (target) {
		buf__printf(&describer->name, ".L%u", entry_of(describer, target)->label);
		name = buf__string(&describer->name);
	} else if (insn->kind == INSN_CALL) {
		err = callsites__describe(describer->sites, describer->code, insn, &site);
		name = site.callee;
		entry->map = site.map;
		entry->subprog = site.subprog;
		entry->is_call = true;
		if (site.kind == CALLSITE_HELPER && site.callee)
			entry->target.at = annotator__kernel_place(describer->annotator,
								   insn->value);
		if (slot != NO_SLOT)
			describer->calls[slot - describer->first_slot] = site;
	} else if (insn->kind == INSN_JUMP) {
		err = callsites__code_name(describer->sites, describer->code->func.prog,
					   insn->value, &name);
	} else if (insn->kind == INSN_CONSTANT) {
		err = name_constant(describer, insn, entry, &name);
	}

	/* The target of this call is in a register, so print its address ourselves. */
	if (!name && insn->kind == INSN_CALL && insn->value && !insn->value_len) {
		buf__printf(&describer->name, "0x%llx", insn->value);
		name = buf__string(&describer->name);
	}
	entry->operand = name ? arena__strdup(&describer->annotation->arena, name) : NULL;
	if (name && !entry->operand)
		return -ENOMEM;
	insn__print(insn, name, &describer->text);
	return err ?: keep_text(describer, entry);
}

static const char *name_callee(struct describer *describer, const struct bytecode_insn *insn,
			       const struct callsite *site)
{
	const struct perf_env *env = &describer->sites->recording->session.env;
	const struct prog *prog = describer->code->func.prog;

	if (insn->src != BPF_PSEUDO_CALL)
		return site->callee;
	if ((u32)insn->imm >= prog__count(prog, PROG_JITED_KSYMS))
		return NULL;

	prog__func_symbol(prog, perf_env__prog_btf(env, prog), insn->imm, &describer->name);
	return buf__string(&describer->name);
}

static int describe_bytecode(struct describer *describer, const struct line_range *range)
{
	const struct func_code *code = describer->code;
	struct bytecode_insn insn;

	for (u32 slot = range->first_slot; slot < range->end_slot; slot += insn.nr_slots) {
		const struct callsite *site = &describer->calls[slot - describer->first_slot];
		struct annotated_insn entry = { .offset = slot,
						.map = site->map,
						.subprog = site->subprog };
		const char *callee = NULL;

		insn = bytecode__at(&code->bytecode, slot);
		entry.size = insn.nr_slots * BYTECODE_SLOT_SIZE;
		entry.bytes = code->bytecode.slots + (size_t)slot * BYTECODE_SLOT_SIZE;

		if (bytecode_insn__is_call(&insn))
			callee = name_callee(describer, &insn, site);
		bytecode_insn__print(&insn, callee, &describer->text);

		if (bytecode_insn__map_id(&insn) &&
		    callsites__map_name(describer->sites, code->func.prog, insn.imm, &entry.map))
			return -ENOMEM;
		if (keep_text(describer, &entry) ||
		    array__push(&describer->annotation->bytecode, entry))
			return -ENOMEM;
	}
	return 0;
}

static int describe_range(struct describer *describer, const struct line_range *range)
{
	struct annotation *annotation = describer->annotation;
	struct annotated_block block = {
		.first_insn = range->first_insn,
		.end_insn = range->end_insn,
		.first_bytecode = annotation->bytecode.nr,
	};
	int err = 0;

	for (u32 i = range->first_insn; !err && i < range->end_insn; i++)
		err = describe_insn(describer, &describer->code->native.insns.items[i],
				    &annotation->insns.items[i]);
	err = err ?: describe_bytecode(describer, range);
	block.end_bytecode = annotation->bytecode.nr;
	return err ?: array__push(&annotation->blocks, block);
}

int annotation__describe_bpf(struct annotation *annotation, struct annotator *annotator)
{
	const struct func_code *code = annotation->code;
	struct describer describer __cleanup(
		describer__deinit) = { annotation, code, &annotator->charger.sites, annotator };
	size_t nr = code->ranges.nr;
	int err;

	if (!nr)
		return 0;

	describer.first_slot = code->ranges.items[0].first_slot;
	describer.calls = calloc(code->ranges.items[nr - 1].end_slot - describer.first_slot + 1,
				 sizeof(*describer.calls));
	err = describer.calls ? list_insns(&describer) : -ENOMEM;

	for (size_t i = 0; !err && i < nr; i++)
		err = describe_range(&describer, &code->ranges.items[i]);
	return err;
}
