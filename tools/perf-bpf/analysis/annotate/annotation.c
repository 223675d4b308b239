// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/annotate/code-ops.h"

static int compare_lines(const void *left, const void *right, void *first_file)
{
	const struct annotated_line *a = left, *b = right;
	int order = compare(streq(b->file, first_file), streq(a->file, first_file));

	order = order ?: strcmp(a->file, b->file);
	return order ?: compare(a->line - 1, b->line - 1);
}

struct annotated_line *annotation__find_line(struct annotation *annotation, const char *file,
					     u32 line)
{
	const struct annotated_line key = { file, line };
	size_t low = 0, high = annotation->lines.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;
		int order = compare_lines(&key, &annotation->lines.items[middle],
					  (void *)annotation->file);

		if (!order)
			return &annotation->lines.items[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return &annotation->no_line;
}

/* Puts the lines in order, and drops those that repeat. */
static void sort_lines(struct annotation *annotation)
{
	struct annotated_line *lines = annotation->lines.items;
	size_t kept = 0;

	if (!lines)
		return;

	annotation->file = lines[0].file;
	qsort_r(lines, annotation->lines.nr, sizeof(*lines), compare_lines,
		(void *)annotation->file);
	for (size_t i = 1; i < annotation->lines.nr; i++) {
		if (compare_lines(&lines[kept], &lines[i], (void *)annotation->file))
			lines[++kept] = lines[i];
	}
	annotation->lines.nr = kept + 1;
}

static int find_sources(struct annotation *annotation, struct annotator *annotator)
{
	array__for_each(line, &annotation->lines) {
		if (line > annotation->lines.items && streq(line[-1].file, line->file))
			line->source = line[-1].source;
		else if (annotation->ops->find_source(annotation, annotator, line->file,
						      &line->source))
			return -ENOMEM;

		line->text = source_file__line(line->source, line->line) ?: line->text;
	}
	return 0;
}

/* One frame of the function in one stack. */
struct hit {
	const struct stack *stack;
	const struct charge *charge;
	const struct charged_frame *at;
};

static void heat_sum__add(struct heat_sum *tally, const struct hit *hit)
{
	struct heat *heat = &tally->heat;

	if (!hit->at->callee)
		cost__add(&heat->self, hit->stack->cost);
	if (tally->counted != hit->stack)
		cost__add(hit->charge->is_interrupted ? &heat->interrupted : &heat->total,
			  hit->stack->cost);
	tally->counted = hit->stack;
}

static u64 site_offset(const struct frame *frame)
{
	return frame->place.offset - (frame->kind == FRAME_RETURN && frame->place.offset);
}

struct annotated_line *annotation__line_of(struct annotation *annotation, const struct frame *frame)
{
	if (!annotation->ops)
		return &annotation->no_line;
	return annotation->ops->line_at(annotation, site_offset(frame));
}

static int compare_offset_to_insn(const void *key, const void *item)
{
	const struct annotated_insn *insn = item;
	u64 offset = *(const u64 *)key;

	return offset < insn->offset ? -1 : offset - insn->offset >= insn->size;
}

static int compare_insn_to_block(const void *key, const void *item)
{
	const struct annotated_block *block = item;
	u32 index = *(const u32 *)key;

	return index < block->first_insn ? -1 : index >= block->end_insn;
}

static void charge_insn(struct annotation *annotation, const struct hit *hit)
{
	u64 offset = site_offset(hit->at->frame);
	struct annotated_block *block;
	struct annotated_insn *insn;
	u32 index;

	insn = bsearch(&offset, annotation->insns.items, annotation->insns.nr, sizeof(*insn),
		       compare_offset_to_insn);
	if (!insn)
		return;
	index = insn - annotation->insns.items;
	heat_sum__add(&insn->tally, hit);

	block = bsearch(&index, annotation->blocks.items, annotation->blocks.nr, sizeof(*block),
			compare_insn_to_block);
	if (block)
		heat_sum__add(&block->tally, hit);
}

/* Returns NULL when out of memory. */
static struct annotated_call *charge_call(struct annotation *annotation,
					  struct annotated_line *line, struct callsite site,
					  const struct stack *stack)
{
	struct annotated_call first = { site, stack->cost, stack };

	array__for_each(call, &line->calls) {
		if (call->site.kind != site.kind || call->site.map_id != site.map_id ||
		    call->site.subprog != site.subprog || !streq(call->site.callee, site.callee))
			continue;
		if (call->counted != stack)
			cost__add(&call->cost, stack->cost);
		call->counted = stack;
		return call;
	}
	first.inside = arena__alloc(&annotation->arena, sizeof(*first.inside));
	if (!first.inside || array__push(&line->calls, first))
		return NULL;
	return &line->calls.items[line->calls.nr - 1];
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
		       const struct charger *charger, const struct hit *hit)
{
	return cost_trees__add_stages(&annotation->trees, root, charger, hit->stack, hit->at,
				      hit->at);
}

static int charge_frame(struct annotation *annotation, struct charger *charger,
			const struct hit *hit)
{
	struct annotated_line *line = annotation__line_of(annotation, hit->at->frame);
	struct annotated_call *call;
	const struct callsite *site;

	heat_sum__add(&line->tally, hit);
	if (annotation->insns.nr)
		charge_insn(annotation, hit);
	if (hit->charge->is_interrupted)
		return 0;

	if (hit->at == hit->charge->frames)
		cost__add(&line->own, hit->stack->cost);
	if (annotation->inlines && (!add_stages(annotation, &annotation->stages, charger, hit) ||
				    !add_stages(annotation, &line->stages, charger, hit)))
		return -ENOMEM;

	site = charger__callsite(charger, hit->at);
	if (!site || site->kind == CALLSITE_NONE)
		return site ? 0 : -ENOMEM;
	call = charge_call(annotation, line, name_callee(*site, hit->at->callee), hit->stack);
	if (!call || hit->at != hit->charge->frames)
		return call ? 0 : -ENOMEM;
	return cost_trees__add_helper(&annotation->trees, call->inside, charger, hit->stack,
				      hit->charge);
}

static int charge_stack(struct annotation *annotation, struct annotator *annotator,
			const struct stack *stack)
{
	struct charge charge;

	charger__for_each(&charge, &annotator->charger, stack) {
		charge__for_each_frame(at, &charge) {
			if (annotator__function(annotator, at->frame) == annotation->function &&
			    charge_frame(annotation, &annotator->charger,
					 &(struct hit){ stack, &charge, at }))
				return -ENOMEM;
		}
	}
	return annotator->charger.err;
}

static int compare_calls(const void *left, const void *right)
{
	const struct annotated_call *a = left, *b = right;

	if (a->cost.period != b->cost.period)
		return compare(b->cost.period, a->cost.period);
	return strcmp(a->site.callee, b->site.callee) ?: compare(a->site.map_id, b->site.map_id);
}

static int sort_calls(struct annotated_line *line)
{
	int err = cost_node__sort(&line->stages);

	array__sort(&line->calls, compare_calls);
	array__for_each(call, &line->calls)
		err = err ?: cost_node__sort(call->inside);
	return err;
}

static int charge_stacks(struct annotation *annotation, struct annotator *annotator)
{
	array__for_each(stack, &annotation->function->stacks) {
		if (charge_stack(annotation, annotator, *stack))
			return -ENOMEM;
	}

	array__for_each(line, &annotation->lines) {
		if (sort_calls(line))
			return -ENOMEM;
	}
	return sort_calls(&annotation->no_line) ?: cost_node__sort(&annotation->stages);
}

static int read_code(struct annotation *annotation, struct annotator *annotator)
{
	int err = annotation->ops->list_lines(annotation, annotator);

	if (err)
		return err;
	sort_lines(annotation);
	err = find_sources(annotation, annotator);
	return err ?: annotation->ops->list_insns(annotation, annotator);
}

int annotation__init(struct annotation *annotation, struct annotator *annotator,
		     const struct bpf_function *function)
{
	int err;

	*annotation = (struct annotation){
		.function = function,
		.ops = function->prog ? &bpf_code_ops : NULL,
		.file = "",
		.no_line = { .file = "", .text = "" },
	};
	err = annotation->ops ? read_code(annotation, annotator) : 0;
	err = err ?: charge_stacks(annotation, annotator);
	if (!err && annotation->ops && annotation->ops->finish)
		annotation->ops->finish(annotation);
	return err;
}

void annotation__deinit(struct annotation *annotation)
{
	array__for_each(line, &annotation->lines)
		array__deinit(&line->calls);
	array__deinit(&annotation->lines);
	array__deinit(&annotation->no_line.calls);
	array__deinit(&annotation->blocks);
	array__deinit(&annotation->insns);
	array__deinit(&annotation->bytecode);
	cost_trees__deinit(&annotation->trees);
	arena__deinit(&annotation->arena);
}
