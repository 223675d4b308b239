// SPDX-License-Identifier: GPL-2.0-only
/* The code of a BPF function, which comes from the recording itself. */
#include "analysis/annotate/code-ops.h"

static int list_lines(struct annotation *annotation, struct annotator *annotator)
{
	const struct function *function = annotation->function;

	if (!function->prog)
		return 0;
	if (callsites__code(&annotator->charger.sites, function->prog, function->index,
			    &annotation->code))
		return -ENOMEM;
	if (symbolizer__inlines(annotator->profile->recording.symbolizer, function->prog,
				&annotation->inlines))
		return -ENOMEM;
	if (annotation->inlines && annotation->inlines->problem)
		annotation->inlines = NULL;

	array__for_each(entry, &annotation->code->lines.entries) {
		struct annotated_line line = { plain_path(entry->file), entry->line,
					       entry->line ? entry->text : "" };

		if (array__push(&annotation->lines, line))
			return -ENOMEM;
	}
	return 0;
}

static int find_source(const struct annotation *annotation, struct annotator *annotator,
		       const struct annotated_line *first, const struct source_file **file)
{
	return source_files__find(&annotator->sources, first->file, &annotation->code->lines, file);
}

static struct annotated_line *line_of(struct annotation *annotation, const struct bpf_line *entry)
{
	if (!entry)
		return &annotation->no_line;
	return annotation__find_line(annotation, plain_path(entry->file), entry->line);
}

static int list_insns(struct annotation *annotation, struct annotator *annotator)
{
	int err;

	if (!annotation->code)
		return 0;
	err = annotation__describe_bpf(annotation, annotator);
	for (size_t i = 0; !err && i < annotation->blocks.nr; i++) {
		const struct bpf_line *entry = annotation->code->ranges.items[i].line;
		struct annotated_block *block = &annotation->blocks.items[i];

		block->line = line_of(annotation, entry);
		if (entry && annotation->inlines)
			block->call = inlines__call_at(annotation->inlines, entry->index);
	}
	return err;
}

static struct annotated_line *line_at(struct annotation *annotation, u64 offset)
{
	if (!annotation->code)
		return &annotation->no_line;
	return line_of(annotation, bpf_lines__at_offset(&annotation->code->lines, offset));
}

/*
 * Prefers the name that the call instruction gives. The call chain may lack the helper that was
 * called, if that ended in a jump to another function.
 */
static struct callsite name_callee(struct callsite site, const struct frame *callee)
{
	if (!callee)
		return site;
	if (frame__role(callee) == ROLE_FAULT)
		return (struct callsite){ CALLSITE_UNKNOWN, "page faults" };

	/* The code has no call here, but the charging walk found no interrupt either. */
	if (site.kind == CALLSITE_INTERRUPT)
		site.kind = CALLSITE_UNKNOWN;
	if (!site.callee)
		site.callee = callee->place.symbol ?: "[unknown]";
	return site;
}

static bool add_stages(struct annotation *annotation, struct cost_node *root,
		       const struct charger *charger, const struct stack *stack,
		       const struct charged_frame *at)
{
	return cost_trees__add_stages(&annotation->trees, root, charger, stack, at, at);
}

static int charge_frame(struct annotation *annotation, struct charger *charger,
			const struct stack *stack, const struct charge *charge,
			const struct charged_frame *at)
{
	const struct hit hit = { stack, at->frame, at->callee, charge->is_interrupted };
	u64 offset = frame__site_offset(at->frame);
	struct annotated_line *line = annotation__charge(annotation, &hit, offset);
	struct annotated_call *call;
	const struct callsite *site;

	if (charge->is_interrupted)
		return 0;

	if (at == charge->frames)
		cost__add(&line->own, stack->cost);
	if (annotation->inlines &&
	    (!add_stages(annotation, &annotation->stages, charger, stack, at) ||
	     !add_stages(annotation, &line->stages, charger, stack, at)))
		return -ENOMEM;

	site = charger__callsite(charger, at);
	if (!site || site->kind == CALLSITE_NONE)
		return site ? 0 : -ENOMEM;
	call = annotation__charge_call(annotation, line, name_callee(*site, at->callee), &hit,
				       offset);
	if (!call || at != charge->frames)
		return call ? 0 : -ENOMEM;
	return cost_trees__add_helper(&annotation->trees, call->inside, charger, stack, charge);
}

static int charge_stack(struct annotation *annotation, struct annotator *annotator,
			const struct stack *stack)
{
	struct charge charge;

	charger__for_each(&charge, &annotator->charger, stack) {
		charge__for_each_frame(at, &charge) {
			if (annotator__function(annotator, at->frame) == annotation->function &&
			    charge_frame(annotation, &annotator->charger, stack, &charge, at))
				return -ENOMEM;
		}
	}
	return annotator->charger.err;
}

static int compare_offsets(const void *key, const void *item)
{
	return compare(*(const u32 *)key, ((const struct annotated_insn *)item)->offset);
}

/* Samples land in JIT code. Of the bytecode, only calls can be matched with that exactly. */
static void charge_bytecode_calls(struct annotation *annotation)
{
	const struct func_code *code = annotation->code;

	for (size_t i = 0; annotation->bytecode.nr && i < annotation->insns.nr; i++) {
		struct annotated_insn *call;

		if (code->native.insns.items[i].kind != INSN_CALL)
			continue;
		call = bsearch(&code->origins[i], annotation->bytecode.items,
			       annotation->bytecode.nr, sizeof(*call), compare_offsets);
		if (!call)
			continue;
		call->tally = annotation->insns.items[i].tally;
		call->target = annotation->insns.items[i].target;
		call->is_call = true;
	}
}

const struct code_ops bpf_code_ops = {
	.list_lines = list_lines,
	.find_source = find_source,
	.list_insns = list_insns,
	.line_at = line_at,
	.charge_stack = charge_stack,
	.finish = charge_bytecode_calls,
};
