// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/annotate/listing.h"

void listing__deinit(struct listing *listing)
{
	array__deinit(&listing->rows);
}

static int add_line(struct listing *listing, const struct annotated_line *line)
{
	struct listing_row row = { ROW_LINE, line->tally.heat, line->file, line->line, line->text };
	int err = array__push(&listing->rows, row);

	array__for_each(call, &line->calls) {
		row.kind = ROW_CALL;
		row.heat = (struct heat){ .total = call->cost };
		row.text = call->site.callee;
		row.map = call->site.map;
		row.subprog = call->site.subprog;
		err = err ?: array__push(&listing->rows, row);
	}
	return err;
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
		if (add_between(listing, last, line, context) || add_line(listing, line))
			return -ENOMEM;
		last = line;
	}
	if (add_between(listing, last, NULL, context))
		return -ENOMEM;
	if (!annotation->no_line.tally.heat.total.samples)
		return 0;
	return add_line(listing, &annotation->no_line);
}

static int add_insns(struct listing *listing, enum row_kind kind, const struct annotated_line *line,
		     const insn_list *insns, u32 first, u32 end)
{
	for (u32 i = first; i < end; i++) {
		const struct annotated_insn *insn = &insns->items[i];
		struct listing_row row = {
			.kind = kind,
			.heat = insn->tally.heat,
			.file = line->file,
			.line = line->line,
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
	while (++index < annotation->blocks.nr && blocks[index].line == joined->line) {
		joined->end_insn = blocks[index].end_insn;
		joined->end_bytecode = blocks[index].end_bytecode;
		cost__add(&joined->tally.heat.self, blocks[index].tally.heat.self);
		cost__add(&joined->tally.heat.total, blocks[index].tally.heat.total);
	}
	return index;
}

int listing__add_code(struct listing *listing, const struct annotation *annotation,
		      enum listing_view view)
{
	int err = 0;

	for (size_t i = 0; !err && i < annotation->blocks.nr;) {
		const struct annotated_line *line = annotation->blocks.items[i].line;
		struct annotated_block block;

		i = join_blocks(annotation, i, &block);

		/*
		 * The compiler marks many small pieces with line 0. Show those only if they have
		 * samples.
		 */
		if (line->line || (*line->file && block.tally.heat.total.samples))
			err = array__push(&listing->rows,
					  (struct listing_row){ ROW_BLOCK, block.tally.heat,
								line->file, line->line,
								skip_indent(line->text) });
		if (!err && (view & VIEW_BYTECODE))
			err = add_insns(listing, ROW_BYTECODE, line, &annotation->bytecode,
					block.first_bytecode, block.end_bytecode);
		if (!err && (view & VIEW_JIT))
			err = add_insns(listing, ROW_INSN, line, &annotation->insns,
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

const char *listing_row__kind_name(const struct listing_row *row)
{
	static const char *const names[] = {
		[ROW_LINE] = "line", [ROW_CALL] = "call",   [ROW_CONTEXT] = "context",
		[ROW_GAP] = "gap",   [ROW_BLOCK] = "block", [ROW_BYTECODE] = "bytecode",
		[ROW_INSN] = "insn",
	};

	return names[row->kind];
}
