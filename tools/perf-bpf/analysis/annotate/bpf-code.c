// SPDX-License-Identifier: GPL-2.0-only
/* The code of a BPF function, which comes from the recording itself. */
#include "analysis/annotate/code-ops.h"

static int list_lines(struct annotation *annotation, struct annotator *annotator)
{
	const struct bpf_function *function = annotation->function;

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
		       const char *path, const struct source_file **file)
{
	return source_files__find(&annotator->sources, path, &annotation->code->lines, file);
}

static struct annotated_line *line_of(struct annotation *annotation, const struct bpf_line *entry)
{
	if (!entry)
		return &annotation->no_line;
	return annotation__find_line(annotation, plain_path(entry->file), entry->line);
}

static int list_insns(struct annotation *annotation, struct annotator *annotator)
{
	int err = annotation__describe_bpf(annotation, &annotator->charger.sites);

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
	return line_of(annotation, bpf_lines__at_offset(&annotation->code->lines, offset));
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
		if (call)
			call->tally = annotation->insns.items[i].tally;
	}
}

const struct code_ops bpf_code_ops = {
	.list_lines = list_lines,
	.find_source = find_source,
	.list_insns = list_insns,
	.line_at = line_at,
	.finish = charge_bytecode_calls,
};
