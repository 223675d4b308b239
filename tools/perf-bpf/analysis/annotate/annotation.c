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
		else if (annotation->ops->find_source(annotation, annotator, line, &line->source))
			return -ENOMEM;

		line->text = source_file__line(line->source, line->line) ?: line->text;
	}
	return 0;
}

static void heat_sum__add(struct heat_sum *tally, const struct hit *hit)
{
	struct heat *heat = &tally->heat;

	if (!hit->callee)
		cost__add(&heat->self, hit->stack->cost);
	if (tally->counted != hit->stack)
		cost__add(hit->is_interrupted ? &heat->interrupted : &heat->total,
			  hit->stack->cost);
	tally->counted = hit->stack;
}

struct annotated_line *annotation__line_of(struct annotation *annotation, const struct frame *frame)
{
	return annotation->ops->line_at(annotation, frame__site_offset(frame));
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

struct annotated_insn *annotation__insn_at(const struct annotation *annotation, u64 offset)
{
	if (!annotation->insns.nr)
		return NULL;
	return bsearch(&offset, annotation->insns.items, annotation->insns.nr,
		       sizeof(struct annotated_insn), compare_offset_to_insn);
}

static void charge_insn(struct annotation *annotation, struct annotated_insn *insn,
			const struct hit *hit)
{
	u32 index = insn - annotation->insns.items;
	struct annotated_block *block;

	heat_sum__add(&insn->tally, hit);
	if (insn->is_call && hit->callee && !hit->is_interrupted &&
	    hit->stack->cost.period >= insn->sampled_period) {
		insn->sampled_callee = hit->callee;
		insn->sampled_period = hit->stack->cost.period;
	}

	block = bsearch(&index, annotation->blocks.items, annotation->blocks.nr, sizeof(*block),
			compare_insn_to_block);
	if (block)
		heat_sum__add(&block->tally, hit);
}

struct annotated_line *annotation__charge(struct annotation *annotation, const struct hit *hit,
					  u64 offset)
{
	struct annotated_line *line = annotation->ops->line_at(annotation, offset);
	struct annotated_insn *insn = annotation__insn_at(annotation, offset);

	heat_sum__add(&line->tally, hit);
	if (insn)
		charge_insn(annotation, insn, hit);
	return line;
}

struct annotated_call *annotation__charge_call(struct annotation *annotation,
					       struct annotated_line *line, struct callsite site,
					       const struct hit *hit, u64 offset)
{
	const struct stack *stack = hit->stack;
	struct annotated_call first = { site, stack->cost, stack,
					.insn = annotation__insn_at(annotation, offset),
					.callee = hit->callee };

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
		if (annotation->ops->charge_stack(annotation, annotator, *stack))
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
		     const struct function *function)
{
	int err;

	*annotation = (struct annotation){
		.function = function,
		.ops = function__is_native(function) ? &native_code_ops : &bpf_code_ops,
		.file = "",
		.no_line = { .file = "", .text = "" },
	};
	err = read_code(annotation, annotator) ?: charge_stacks(annotation, annotator);
	if (!err && annotation->ops->finish)
		annotation->ops->finish(annotation);
	return err;
}

/* A stub of the PLT is only in the way, if we can tell where it leads. */
static int skip_stub(const struct annotation *annotation, struct annotator *annotator,
		     const struct function **function)
{
	char *name __autofree = strndup((*function)->name,
					strlen((*function)->name) - strlen("@plt"));

	return name ? annotator__resolve(annotator, annotation->function, name, function) : -ENOMEM;
}

int annotation__follow(const struct annotation *annotation, struct annotator *annotator,
		       const struct annotated_insn *insn, const struct function **function)
{
	const struct function *direct = NULL;
	int err = annotator__native_at(annotator, insn->target.at, &direct);

	if (!err && insn->target.name)
		err = annotator__resolve(annotator, annotation->function, insn->target.name,
					 &direct);

	*function = direct && !is_indirect_thunk(direct->name) ? direct : NULL;
	if (!err && *function && ends_with(direct->name, "@plt"))
		err = skip_stub(annotation, annotator, function);
	if (!err && !*function && insn->sampled_callee)
		*function = annotator__function(annotator, insn->sampled_callee);
	*function = *function ?: direct;
	return err;
}

void annotation__deinit(struct annotation *annotation)
{
	if (annotation->ops && annotation->ops->release)
		annotation->ops->release(annotation);
	annotation->native = NULL;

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
