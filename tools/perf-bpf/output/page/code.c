// SPDX-License-Identifier: GPL-2.0-only
/* The page's code: annotate's rows for each sampled BPF function, and for the hottest native ones. */
#include "analysis/annotate/listing.h"
#include "base/text.h"
#include "output/page/writer.h"

#define MAX_LISTED_NATIVES 100

/*
 * Reading a native function's code and lines can take longer than all the rest of the page. So it is
 * only done for a few, each with at least 1/LEAST_NATIVE_PART of the samples and of a moderate size.
 */
#define MAX_ANNOTATED_NATIVES 12
#define LEAST_NATIVE_PART 200
#define MAX_NATIVE_SIZE (64 * KiB)

static int choose(struct page_writer *writer, const struct function *function)
{
	if (array__push(&writer->functions, function))
		return -ENOMEM;
	return hash_index__add_u64(&writer->numbers, (uintptr_t)function,
				   (void *)(uintptr_t)writer->functions.nr);
}

static int choose_natives(struct page_writer *writer)
{
	struct annotator *annotator = &writer->annotator;
	u64 least = writer->chosen->whole.period / LEAST_NATIVE_PART;
	size_t end = writer->functions.nr + MAX_ANNOTATED_NATIVES;

	for (size_t i = 0; i < annotator->natives.nr && writer->functions.nr < end; i++) {
		const struct function *function = annotator->natives.items[i];
		struct function_code code;

		if (function->heat.self.period <= least || function->size > MAX_NATIVE_SIZE)
			continue;
		if (annotator__read_code(annotator, function, &code) ||
		    (code.bytes && choose(writer, function)))
			return -ENOMEM;
	}
	return 0;
}

/* Only code needs a function's list of stacks. Reading the chosen ones' code reuses the memory. */
static void drop_other_stacks(struct page_writer *writer)
{
	array__for_each(function, &writer->annotator.natives) {
		if (!hash_index__find_u64(&writer->numbers, (uintptr_t)*function))
			array__deinit(&(*function)->stacks);
	}
}

int page_writer__choose_functions(struct page_writer *writer)
{
	struct annotator *annotator = &writer->annotator;
	int err = writer->page->has_natives ? annotator__list_natives(annotator) : 0;

	array__for_each(function, &annotator->functions) {
		if (!err && (*function)->stacks.nr)
			err = choose(writer, *function);
	}
	err = err ?: choose_natives(writer);
	drop_other_stacks(writer);
	return err;
}

void page_writer__function(struct page_writer *writer, const char *key,
			   const struct function *function)
{
	uintptr_t number = (uintptr_t)hash_index__find_u64(&writer->numbers, (uintptr_t)function);

	if (number)
		json__u64(writer->json, key, number - 1);
	else
		json__null(writer->json, key);
}

static const struct function *callee_of(const struct annotator *annotator,
					const struct function *caller,
					const struct listing_row *row)
{
	if (row->subprog)
		return annotator__find(annotator, caller->prog_id, row->subprog);
	if (row->made && row->made->callee)
		return annotator__function(annotator, row->made->callee);
	return NULL;
}

static void print_place(const struct listing_row *row, struct buf *out)
{
	if (row->insn && row->insn->label)
		buf__printf(out, ".L%u: ", row->insn->label);
	if (row->insn)
		buf__printf(out, row->kind == ROW_INSN ? "%x" : "%u", row->insn->offset);
	else if (*row->file && !listing_row__is_under_line(row))
		buf__printf(out, "%s:%s", base_name(row->file), line_number(row->line).text);
}

static void print_text(const struct listing_row *row, struct buf *out)
{
	if (row->kind == ROW_LINE || row->kind == ROW_BLOCK)
		buf__text(out, listing_row__source(row));
	else if (listing_row__is_under_line(row))
		listing_row__print_detail(row, out);
	else
		buf__text(out, row->text);
	if (row->map)
		buf__textf(out, " (map %s)", row->map);
}

static void write_rows(struct page_writer *writer, const char *key, const struct function *function,
		       const struct listing *listing)
{
	struct json *json = writer->json;

	json__begin_array(json, key);
	array__for_each(row, &listing->rows) {
		const struct function *callee = callee_of(&writer->annotator, function, row);

		json__begin_array(json, NULL);
		json__string(json, NULL, listing_row__kind_name(row));
		page_writer__weight(writer, NULL, row->heat.total);
		page_writer__weight(writer, NULL, row->heat.self);
		print_place(row, &writer->text);
		page_writer__text(writer, NULL);
		print_text(row, &writer->text);
		page_writer__text(writer, NULL);
		if (callee)
			page_writer__function(writer, NULL, callee);
		json__end_array(json);
	}
	json__end_array(json);
}

static void write_heading(struct page_writer *writer, const struct function *function)
{
	json__string(writer->json, "name", function->name);
	json__string(writer->json, "object", function->object ? base_name(function->object) : NULL);
	page_writer__weight(writer, "total", function->heat.total);
	page_writer__weight(writer, "self", function->heat.self);
}

static int write_function(struct page_writer *writer, const struct function *function)
{
	struct listing source __autolisting = {}, code __autolisting = {};
	struct annotation annotation __autoannotation;

	if (annotation__init(&annotation, &writer->annotator, function) ||
	    listing__add_source(&source, &annotation, false, DEFAULT_CONTEXT) ||
	    listing__add_code(&code, &annotation, VIEW_ALL))
		return -ENOMEM;

	json__begin_object(writer->json, NULL);
	write_heading(writer, function);
	json__u64(writer->json, "prog_id", function->prog_id);
	json__string(writer->json, "symbol", function->symbol);
	write_rows(writer, "source", function, &source);
	write_rows(writer, "insns", function, &code);
	json__end_object(writer->json);
	return 0;
}

static void write_natives(struct page_writer *writer)
{
	const struct annotator *annotator = &writer->annotator;

	json__begin_array(writer->json, "natives");
	for (size_t i = 0; i < min(annotator->natives.nr, MAX_LISTED_NATIVES); i++) {
		const struct function *function = annotator->natives.items[i];

		if (!function->heat.self.samples)
			break;
		json__begin_object(writer->json, NULL);
		write_heading(writer, function);
		page_writer__function(writer, "code", function);
		json__end_object(writer->json);
	}
	json__end_array(writer->json);
}

int page_writer__write_code(struct page_writer *writer)
{
	int err = 0;

	write_natives(writer);
	json__begin_array(writer->json, "functions");
	array__for_each(function, &writer->functions)
		err = err ?: write_function(writer, *function);
	json__end_array(writer->json);
	return err;
}
