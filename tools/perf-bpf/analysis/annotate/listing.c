// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/annotate/listing.h"

#include "base/text.h"

void listing__deinit(struct listing *listing)
{
	array__deinit(&listing->rows);
	arena__deinit(&listing->arena);
}

/* One step of "parse at lb.c:80 > hash at lb.c:31 (inlined)". */
static void print_step(const char *function, const char *file, u32 line, struct buf *out)
{
	buf__printf(out, "%s%s at %s:%s", out->len ? " > " : "", function, base_name(file ?: ""),
		    line_number(line).text);
}

static void print_stage(const struct cost_node *stage, struct buf *out)
{
	if (!stage->is_inlined)
		return;
	print_stage(stage->parent, out);
	print_step(stage->name, stage->file, stage->line, out);
}

static int add_chain(struct listing *listing, struct listing_row row, struct buf *chain)
{
	buf__puts(chain, " (inlined)");
	row.text = arena__strdup(&listing->arena, buf__string(chain));
	return chain->err || !row.text ? -ENOMEM : array__push(&listing->rows, row);
}

static int add_stages(struct listing *listing, struct listing_row row, const struct cost_node *root,
		      u64 least)
{
	row.kind = ROW_STAGE;
	cost_node__for_each(stage, root, least) {
		struct buf chain __autobuf = {};

		if (stage->child || !stage->is_inlined)
			continue;
		row.heat = (struct heat){ .total = stage->total };
		print_stage(stage, &chain);
		if (add_chain(listing, row, &chain))
			return -ENOMEM;
	}
	return 0;
}

static int add_call(struct listing *listing, struct listing_row row,
		    const struct annotated_call *call, u64 least)
{
	const struct cost_node *root = call->inside;
	int err;

	row.kind = ROW_CALL;
	row.heat = (struct heat){ .total = call->cost };
	row.text = call->site.callee;
	row.map = call->site.map;
	row.subprog = call->site.subprog;
	row.made = call;
	err = array__push(&listing->rows, row);

	/* The call's own row stands for the helper. */
	if (root->child && !root->child->sibling && streq(root->child->name, call->site.callee))
		root = root->child;
	row = (struct listing_row){ ROW_CALLEE, .file = row.file, .line = row.line };
	cost_node__for_each(node, root, least) {
		row.heat.total = node->total;
		row.text = node->name;
		row.depth = node->depth - root->depth;
		err = err ?: array__push(&listing->rows, row);
	}
	return err;
}

static int add_line(struct listing *listing, const struct annotation *annotation,
		    const struct annotated_line *line)
{
	struct listing_row row = { ROW_LINE, line->tally.heat, line->file, line->line, line->text };
	u64 least = annotation->function->heat.total.period / LEAST_CALL;
	int err = array__push(&listing->rows, row);

	array__for_each(call, &line->calls)
		err = err ?: add_call(listing, row, call, least);
	return err ?: add_stages(listing, row, &line->stages, least);
}

/* From @first up to but not including @end. */
static int add_context(struct listing *listing, const struct annotated_line *near, u64 first,
		       u64 end)
{
	for (u64 number = first; number < end; number++) {
		const char *text = source_file__line(near->source, number);

		if (!text)
			break;
		if (array__push(&listing->rows,
				(struct listing_row){ ROW_CONTEXT, {}, near->file, number, text }))
			return -ENOMEM;
	}
	return 0;
}

static bool has_context(const struct annotated_line *line)
{
	return line && line->source && line->line;
}

/* What follows @before and precedes @after, either of which may be NULL. */
static int add_between(struct listing *listing, const struct annotated_line *before,
		       const struct annotated_line *after, u64 context)
{
	bool is_same_file = has_context(before) && has_context(after) &&
			    before->source == after->source;
	u64 lead_in = has_context(after) && after->line > context ? after->line - context : 1;
	int err = 0;

	if (!context)
		return 0;
	if (is_same_file && before->line + context + 2 >= lead_in)
		return add_context(listing, before, before->line + 1, after->line);

	if (has_context(before))
		err = add_context(listing, before, before->line + 1, before->line + context + 1);
	if (!err && before && after && (has_context(before) || has_context(after)))
		err = array__push(&listing->rows,
				  (struct listing_row){ ROW_GAP, .file = "", .text = "" });
	if (!err && has_context(after))
		err = add_context(listing, after, lead_in, after->line);
	return err;
}

int listing__add_source(struct listing *listing, const struct annotation *annotation,
			bool only_sampled, u32 context)
{
	const struct annotated_line *last = NULL;

	array__for_each(line, &annotation->lines) {
		if (!line->tally.heat.total.samples && (only_sampled || !line->line))
			continue;
		if (add_between(listing, last, line, context) ||
		    add_line(listing, annotation, line))
			return -ENOMEM;
		last = line;
	}
	if (add_between(listing, last, NULL, context))
		return -ENOMEM;
	if (!annotation->no_line.tally.heat.total.samples)
		return 0;
	return add_line(listing, annotation, &annotation->no_line);
}

static int add_insns(struct listing *listing, enum row_kind kind,
		     const struct annotated_block *block, const insn_list *insns, u32 first,
		     u32 end)
{
	for (u32 i = first; i < end; i++) {
		const struct annotated_insn *insn = &insns->items[i];
		struct listing_row row = {
			.kind = kind,
			.heat = insn->tally.heat,
			.file = block->line->file,
			.line = block->line->line,
			.call = block->call,
			.text = insn->text,
			.map = insn->map,
			.insn = insn,
			.subprog = insn->subprog,
		};

		if (array__push(&listing->rows, row))
			return -ENOMEM;
	}
	return 0;
}

/*
 * Joins neighbouring blocks of one line. BTF has an entry for each column, which would print most
 * lines several times.
 */
static size_t join_blocks(const struct annotation *annotation, size_t index,
			  struct annotated_block *joined)
{
	const struct annotated_block *blocks = annotation->blocks.items;

	*joined = blocks[index];
	while (++index < annotation->blocks.nr && blocks[index].line == joined->line &&
	       blocks[index].call == joined->call) {
		joined->end_insn = blocks[index].end_insn;
		joined->end_bytecode = blocks[index].end_bytecode;
		cost__add(&joined->tally.heat.self, blocks[index].tally.heat.self);
		cost__add(&joined->tally.heat.total, blocks[index].tally.heat.total);
	}
	return index;
}

static int add_inlined(struct listing *listing, const struct annotation *annotation,
		       const struct inlined_call *call)
{
	struct listing_row row = { ROW_INLINED, .file = "", .text = annotation->function->name };
	const struct inlined_call *calls[MAX_INLINED];
	struct buf chain __autobuf = {};
	size_t nr = 0;

	if (!call)
		return array__push(&listing->rows, row);
	for (; call && nr < MAX_INLINED; call = inlines__outer(annotation->inlines, call))
		calls[nr++] = call;
	while (nr--)
		print_step(calls[nr]->function, calls[nr]->file, calls[nr]->line, &chain);
	return add_chain(listing, row, &chain);
}

int listing__add_code(struct listing *listing, const struct annotation *annotation,
		      enum listing_view view)
{
	const struct inlined_call *call = NULL;
	int err = 0;

	for (size_t i = 0; !err && i < annotation->blocks.nr;) {
		const struct annotated_line *line = annotation->blocks.items[i].line;
		struct annotated_block block;

		i = join_blocks(annotation, i, &block);

		/*
		 * The compiler marks many small pieces with line 0. Show those only if they have
		 * samples.
		 */
		if (line->line || (*line->file && block.tally.heat.total.samples)) {
			if (block.call != call)
				err = add_inlined(listing, annotation, block.call);
			call = block.call;
			err = err   ?:
				      array__push(&listing->rows,
						  (struct listing_row){ ROW_BLOCK, block.tally.heat,
									line->file, line->line,
									skip_indent(line->text) });
		}
		if (!err && (view & VIEW_BYTECODE))
			err = add_insns(listing, ROW_BYTECODE, &block, &annotation->bytecode,
					block.first_bytecode, block.end_bytecode);
		if (!err && (view & VIEW_JIT))
			err = add_insns(listing, ROW_INSN, &block, &annotation->insns,
					block.first_insn, block.end_insn);
	}
	return err;
}

size_t listing__indent(const struct listing *listing)
{
	size_t indent = SIZE_MAX;

	array__for_each(row, &listing->rows) {
		if ((row->kind == ROW_LINE || row->kind == ROW_CONTEXT) && *skip_indent(row->text))
			indent = min(indent, indent_of(row->text));
	}
	return indent;
}

struct heat listing_row__shown_heat(const struct listing_row *row)
{
	if (row->insn && row->heat.total.samples == row->heat.self.samples)
		return (struct heat){ .self = row->heat.self };
	return row->heat;
}

const char *listing_row__source(const struct listing_row *row)
{
	if (!*row->file)
		return "(no line information)";
	return row->line ? row->text : "(code of no particular line)";
}

void listing_row__print_detail(const struct listing_row *row, struct buf *out)
{
	buf__fill(out, ' ', 2 * (s64)row->depth);
	buf__textf(out, "%s %s", row->kind == ROW_STAGE ? "from" : "in", row->text);
}

const char *listing_row__kind_name(const struct listing_row *row)
{
	static const char *const names[] = {
		[ROW_LINE] = "line",	   [ROW_CALL] = "call",	    [ROW_CONTEXT] = "context",
		[ROW_GAP] = "gap",	   [ROW_BLOCK] = "block",   [ROW_BYTECODE] = "bytecode",
		[ROW_INSN] = "insn",	   [ROW_CALLEE] = "callee", [ROW_STAGE] = "stage",
		[ROW_INLINED] = "inlined",
	};

	return names[row->kind];
}
