// SPDX-License-Identifier: GPL-2.0-only
/* Gives the instructions of a native function their text, with names in place of addresses. */
#include "analysis/annotate/native-code.h"

struct describer {
	struct annotation *annotation;
	struct annotator *annotator;
	const struct function_code *code;
	const struct native_code *decoded;
	struct buf name, text;
};

static void describer__deinit(struct describer *describer)
{
	buf__deinit(&describer->name);
	buf__deinit(&describer->text);
}

static bool is_branch(const struct insn *insn)
{
	return (insn->kind == INSN_JUMP || insn->kind == INSN_CALL) && insn->value;
}

/* The entry of the instruction that @insn leads to, if that is in this function. */
static struct annotated_insn *local_target(const struct describer *describer,
					   const struct insn *insn)
{
	u64 offset = insn->value - describer->code->addr;
	const struct insn *target = native_code__at(describer->decoded, offset);
	const char *name;

	if (!is_branch(insn) || !insn->value_len || !target || target->offset != offset ||
	    (insn->kind == INSN_CALL && !offset) ||
	    function_code__is_relocated(describer->code, insn->offset, insn->size, &name))
		return NULL;
	return &describer->annotation->insns.items[target - describer->decoded->insns.items];
}

static struct code_addr locate(const struct describer *describer, u64 addr)
{
	if (function__is_in_kernel(describer->annotation->function))
		return annotator__kernel_place(describer->annotator, addr);
	return function_code__locate(describer->code, addr);
}

/*
 * Adds the name of @at, and clears @at if it has none. Symbols without a size cover all up to the
 * next one, so data is named by a symbol before it only if that is a variable's in an ELF file.
 */
static int name_place(struct describer *describer, struct code_addr *at, bool is_code)
{
	bool is_in_kernel = function__is_in_kernel(describer->annotation->function);
	struct place place;

	if (symbolizer__name(describer->annotator->reader.symbolizer, *at, &place))
		return -ENOMEM;
	if (!place.symbol || (place.offset && !is_code && (!place.is_variable || is_in_kernel))) {
		at->dso = NULL;
		return 0;
	}

	buf__puts(&describer->name, place.symbol);
	if (place.offset)
		buf__printf(&describer->name, "+0x%llx", place.offset);
	return 0;
}

/* Code that does without the PLT, and the PLT itself, go through the global offset table. */
static int name_reference(struct describer *describer, const struct insn *insn,
			  struct code_reference *target)
{
	struct code_reference pointer = {};
	struct code_addr at = locate(describer, insn->reference);
	int err = 0;

	if (!function__is_in_kernel(describer->annotation->function))
		err = function_code__pointer(describer->code, insn->reference, &pointer);
	if (err || (!pointer.name && !pointer.at.dso))
		return err ?: name_place(describer, &at, false);

	if (pointer.name)
		buf__puts(&describer->name, pointer.name);
	else
		err = name_place(describer, &pointer.at, false);
	if (insn->kind == INSN_CALL || insn->is_indirect_jump)
		*target = pointer;
	return err;
}

static int name_operand(struct describer *describer, const struct insn *insn,
			struct code_reference *target)
{
	const struct annotated_insn *local = local_target(describer, insn);
	bool leaves = insn->kind == INSN_CALL || insn->kind == INSN_JUMP;
	struct code_addr at;
	const char *name;

	if (local) {
		buf__printf(&describer->name, ".L%u", local->label);
		return 0;
	}
	if (function_code__is_relocated(describer->code, insn->offset, insn->size, &name)) {
		buf__puts(&describer->name, name ?: insn->value_len ? "[unknown]" : "");
		target->name = leaves && insn->value_len ? name : NULL;
		return 0;
	}
	if (is_branch(insn)) {
		target->at = locate(describer, insn->value);
		return name_place(describer, &target->at, true);
	}
	if (insn->reference)
		return name_reference(describer, insn, target);
	if (insn->kind != INSN_CONSTANT || !function__is_in_kernel(describer->annotation->function))
		return 0;
	at = locate(describer, insn->value);
	return name_place(describer, &at, false);
}

static int describe_insn(struct describer *describer, const struct insn *insn,
			 struct annotated_insn *entry)
{
	struct arena *arena = &describer->annotation->arena;
	const char *name;

	describer->name.len = describer->text.len = 0;
	if (name_operand(describer, insn, &entry->target))
		return -ENOMEM;

	name = describer->name.len ? buf__string(&describer->name) : NULL;
	insn__print(insn, name, &describer->text);
	entry->text = arena__strdup(arena, buf__string(&describer->text));
	entry->is_call = insn->kind == INSN_CALL;
	entry->operand = name ? arena__strdup(arena, name) : NULL;
	if (name && !entry->operand)
		return -ENOMEM;
	if (entry->target.at.dso || entry->target.name)
		entry->callee = entry->operand;
	return entry->text ? describer->name.err ?: describer->text.err : -ENOMEM;
}

int annotation__describe_native(struct annotation *annotation, struct annotator *annotator)
{
	struct native_function *native = annotation->native;
	struct describer describer __cleanup(
		describer__deinit) = { annotation, annotator, &native->code, &native->decoded };
	insn_list *insns = &annotation->insns;
	u32 nr_labels = 0;
	int err = 0;

	if (array__reserve(insns, native->decoded.insns.nr))
		return -ENOMEM;
	array__for_each(insn, &native->decoded.insns)
		insns->items[insns->nr++] = (struct annotated_insn){
			insn->offset, insn->size, native->code.bytes + insn->offset
		};

	array__for_each(insn, &native->decoded.insns) {
		struct annotated_insn *target = local_target(&describer, insn);

		if (target)
			target->label = 1;
	}
	array__for_each(entry, insns)
		entry->label = entry->label ? ++nr_labels : 0;

	for (size_t i = 0; !err && i < insns->nr; i++)
		err = describe_insn(&describer, &native->decoded.insns.items[i], &insns->items[i]);
	return err;
}
