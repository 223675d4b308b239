// SPDX-License-Identifier: GPL-2.0-only
/* The code of a user or kernel function, with its lines from DWARF. */
#include "analysis/annotate/native-code.h"

#include "base/log.h"

static bool is_padding(const struct insn *insn)
{
	return starts_with(insn->text, "nop") || streq(insn->text, "int3") ||
	       streq(insn->text, "xchg %ax,%ax") || streq(insn->text, "udf #0");
}

static bool is_sampled_from(const struct annotation *annotation, const struct annotator *annotator,
			    u32 offset)
{
	array__for_each(stack, &annotation->function->stacks) {
		const struct frame *frame = profile__frame(annotator->profile, (*stack)->frames[0]);

		if (annotator__function(annotator, frame) == annotation->function &&
		    frame->place.offset >= offset)
			return true;
	}
	return false;
}

/* kallsyms has no sizes, so a function seems to last until the next one. */
static void drop_padding(struct annotation *annotation, const struct annotator *annotator)
{
	struct native_code *decoded = &annotation->native->decoded;
	size_t nr = decoded->insns.nr;

	while (nr > 1 && is_padding(&decoded->insns.items[nr - 1]))
		nr--;
	if (nr < decoded->insns.nr &&
	    !is_sampled_from(annotation, annotator, decoded->insns.items[nr].offset))
		decoded->insns.nr = nr;
}

static int decode(struct annotation *annotation, struct annotator *annotator)
{
	struct native_function *native = annotation->native;
	const struct function_code *code = &native->code;
	struct native_image image;

	if (annotator__read_code(annotator, annotation->function, &native->code))
		return -ENOMEM;
	annotation->bytes = code;
	if (!code->bytes)
		return 0;

	image = (struct native_image){ code->arch, code->is_big_endian, code->bytes,
				       code->size, code->addr,		.is_compiled = true };
	if (native_code__init(&native->decoded, &image))
		return -ENOMEM;
	if (!native->decoded.is_decoded)
		pr_warn("this build cannot disassemble %s, and shows its bytes; the lines are still right",
			code->arch ?: "code for an unnamed machine");
	if (code->origin != CODE_FROM_FILE)
		drop_padding(annotation, annotator);
	return 0;
}

static int add_line(struct annotation *annotation, const struct source_line *source)
{
	struct annotated_line line = { plain_path(source->file), source->line, "" };

	return array__push(&annotation->lines, line);
}

static int find_line(struct annotation *annotation, struct annotator *annotator, size_t index)
{
	struct native_function *native = annotation->native;
	struct insn_source *source = &native->sources[index];
	struct source_line levels[MAX_INLINED];
	int nr = code_reader__lines(&annotator->reader, &native->code,
				    native->decoded.insns.items[index].offset, levels, MAX_INLINED);

	if (nr <= 0)
		return nr;
	if (!annotation->lines.nr && add_line(annotation, &levels[nr - 1]))
		return -ENOMEM;

	*source = (struct insn_source){ plain_path(levels[0].file), levels[0].line };
	while (symbolizer__shows_inlines(annotator->reader.symbolizer) && --nr) {
		struct inlined_call call = { levels[nr - 1].function ?: "[unknown]",
					     levels[nr].file, levels[nr].line, source->call };
		int number = inlines__add_call(native->inlines, call);

		if (number < 0)
			return number;
		source->call = number;
	}
	if (index && source[-1].file == source->file && source[-1].line == source->line)
		return 0;
	return add_line(annotation, &levels[0]);
}

static int list_lines(struct annotation *annotation, struct annotator *annotator)
{
	struct native_function *native = arena__alloc(&annotation->arena, sizeof(*native));
	int err = 0;

	annotation->native = native;
	if (!native || decode(annotation, annotator))
		return -ENOMEM;
	native->sources = calloc(native->decoded.insns.nr + 1, sizeof(*native->sources));
	native->inlines = inlines__new(0, "", OBJECT_IS_FINE, "");
	if (!native->sources || !native->inlines)
		return -ENOMEM;

	for (size_t i = 0; !err && i < native->decoded.insns.nr; i++)
		err = find_line(annotation, annotator, i);
	if (native->inlines->calls.nr)
		annotation->inlines = native->inlines;
	if (annotation->lines.nr && !annotator->sources.dir)
		native->is_original = function_code__stat_original(&native->code, &native->file);
	return err;
}

static int download_source(const struct annotation *annotation, struct annotator *annotator,
			   const char *path, const struct source_file **file)
{
	char *copy __autofree = symbolizer__fetch_source(annotator->reader.symbolizer,
							 annotation->function->start.dso, path);

	return copy ? source_files__read(&annotator->sources, copy, file) : 0;
}

static int find_source(const struct annotation *annotation, struct annotator *annotator,
		       const struct annotated_line *first, const struct source_file **file)
{
	const struct annotated_line *end = annotation->lines.items + annotation->lines.nr;
	const struct native_function *native = annotation->native;
	u32 last_line = 0;
	int err;

	for (const struct annotated_line *at = first; at < end && streq(at->file, first->file);
	     at++)
		last_line = max(last_line, at->line);
	err = source_files__find_native(&annotator->sources, first->file, last_line,
					native->is_original ? &native->file : NULL, file);
	if (err || *file || annotator->sources.dir || first->file[0] != '/')
		return err;
	return download_source(annotation, annotator, first->file, file);
}

static struct annotated_line *line_of(struct annotation *annotation,
				      const struct insn_source *source)
{
	if (!source || !source->file)
		return &annotation->no_line;
	return annotation__find_line(annotation, source->file, source->line);
}

static const struct inlined_call *call_of(const struct native_function *native,
					  const struct insn_source *source)
{
	return source && source->call ? &native->inlines->calls.items[source->call - 1] : NULL;
}

static int list_insns(struct annotation *annotation, struct annotator *annotator)
{
	const struct native_function *native = annotation->native;
	struct annotated_block *last = NULL;

	if (annotation__describe_native(annotation, annotator))
		return -ENOMEM;

	for (u32 i = 0; i < annotation->insns.nr; i++) {
		struct annotated_block block = { line_of(annotation, &native->sources[i]), i,
						 .call = call_of(native, &native->sources[i]) };

		if ((!last || last->line != block.line || last->call != block.call) &&
		    array__push(&annotation->blocks, block))
			return -ENOMEM;
		last = &annotation->blocks.items[annotation->blocks.nr - 1];
		last->end_insn = i + 1;
	}
	return 0;
}

static const struct insn_source *source_at(const struct native_function *native, u64 offset)
{
	const struct insn *insn = native_code__at(&native->decoded, offset);

	return insn ? &native->sources[insn - native->decoded.insns.items] : NULL;
}

static struct annotated_line *line_at(struct annotation *annotation, u64 offset)
{
	return line_of(annotation, source_at(annotation->native, offset));
}

static bool is_system_call(const struct insn *insn)
{
	return insn && (streq(insn->text, "syscall") || starts_with(insn->text, "svc ") ||
			streq(insn->text, "sc") || streq(insn->text, "ecall") ||
			streq(insn->text, "int $0x80"));
}

/*
 * A caller's frame has the address at which it will go on. After a call, that is the next
 * instruction. After a fault or an interrupt, it is the one that was about to run.
 */
static u64 offset_of(const struct native_function *native, const struct hit *hit)
{
	u64 offset = hit->frame->place.offset;
	const struct insn *before = native_code__at(&native->decoded, offset - 1);
	enum frame_role role = hit->callee ? frame__role(hit->callee) : ROLE_OTHER;

	if (!hit->callee || !before || role == ROLE_FAULT)
		return offset;
	if (hit->frame->kind == FRAME_RETURN)
		return offset - (before->kind == INSN_CALL || before->kind == INSN_UNKNOWN);
	return offset - (is_system_call(before) && role != ROLE_INTERRUPT);
}

/* Prefers the name in the instruction: a chain lacks a function that ended by jumping to another. */
static int charge_call(struct annotation *annotation, struct annotated_line *line,
		       const struct hit *hit, u64 offset)
{
	const struct annotated_insn *insn = annotation__insn_at(annotation, offset);
	struct callsite site = { CALLSITE_UNKNOWN, hit->callee->place.symbol ?: "[unknown]" };
	struct annotated_call *call;

	if (frame__role(hit->callee) == ROLE_FAULT)
		site.callee = "page faults";
	else if (is_system_call(native_code__at(&annotation->native->decoded, offset)))
		site.callee = "system calls";
	else if (insn && insn->is_call && insn->callee && !is_indirect_thunk(insn->callee))
		site.callee = insn->callee;

	call = annotation__charge_call(annotation, line, site, hit, offset);
	return call ? 0 : -ENOMEM;
}

static int charge_frame(struct annotation *annotation, const struct hit *hit, bool is_innermost)
{
	const struct native_function *native = annotation->native;
	u64 offset = offset_of(native, hit);
	struct annotated_line *line = annotation__charge(annotation, hit, offset);
	struct inlined_path path = { annotation->function->name, annotation->inlines,
				     call_of(native, source_at(native, offset)) };
	struct charged_frame at = { hit->frame, hit->callee };

	if (hit->is_interrupted)
		return 0;
	if (path.inlines && is_innermost &&
	    (cost_trees__add_inlined(&annotation->trees, &annotation->stages, &path, hit->stack,
				     &at) ||
	     cost_trees__add_inlined(&annotation->trees, &line->stages, &path, hit->stack, &at)))
		return -ENOMEM;
	return hit->callee ? charge_call(annotation, line, hit, offset) : 0;
}

static int charge_stack(struct annotation *annotation, struct annotator *annotator,
			const struct stack *stack)
{
	struct hit first = {};

	for (struct hit hit = { stack }; hit__next(&hit, annotator->profile);) {
		if (annotator__function(annotator, hit.frame) != annotation->function)
			continue;

		/* If it interrupted an earlier run of itself, only the later run pays. */
		if (first.frame && first.is_interrupted != hit.is_interrupted)
			break;
		if (charge_frame(annotation, &hit, !first.frame))
			return -ENOMEM;
		first = first.frame ? first : hit;
	}
	return 0;
}

static void release(struct annotation *annotation)
{
	struct native_function *native = annotation->native;

	if (!native)
		return;
	native_code__deinit(&native->decoded);
	inlines__delete(native->inlines);
	free(native->sources);
}

const struct code_ops native_code_ops = {
	.list_lines = list_lines,
	.find_source = find_source,
	.list_insns = list_insns,
	.line_at = line_at,
	.charge_stack = charge_stack,
	.release = release,
};
