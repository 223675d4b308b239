// SPDX-License-Identifier: GPL-2.0-only
/* Annotations for other programs to read. */
#include "output/annotate/annotate.h"

#include <stdio.h>

#include "base/log.h"
#include "output/progs/cost-tree.h"

static const struct column csv_columns[] = {
	{ .key = "prog_id" }, { .key = "function" }, { .key = "kind" },	  { .key = "file" },
	{ .key = "line" },    { .key = "offset" },   { .key = "text" },	  { .key = "map" },
	{ .key = "self" },    { .key = "total" },    { .key = "object" },
};

static void json_heat(struct json *json, const struct heat *heat)
{
	json__u64(json, "self", heat->self.samples);
	json__u64(json, "total", heat->total.samples);
	json__u64(json, "interrupted", heat->interrupted.samples);
}

static void json_calls(struct json *json, const char *key, const struct annotation *annotation,
		       const struct annotated_line *line)
{
	static const char *const kinds[] = {
		[CALLSITE_UNKNOWN] = "unknown",
		[CALLSITE_HELPER] = "helper",
		[CALLSITE_SUBPROG] = "subprogram",
	};

	json__begin_array(json, key);
	array__for_each(call, &line->calls) {
		json__begin_object(json, NULL);
		json__string(json, "name", call->site.callee);
		json__string(json, "kind", annotation->bytes ? "native" : kinds[call->site.kind]);
		json__string(json, "map", call->site.map);
		if (call->site.map)
			json__u64(json, "map_id", call->site.map_id);
		else
			json__null(json, "map_id");
		json__u64(json, "total", call->cost.samples);
		cost_node__json(call->inside, "calls", json);
		json__end_object(json);
	}
	json__end_array(json);
}

static void json_lines(struct json *json, const struct annotation *annotation)
{
	json__begin_array(json, "lines");
	array__for_each(line, &annotation->lines) {
		json__begin_object(json, NULL);
		json__string(json, "file", line->file);
		json__u64(json, "line", line->line);
		json__string(json, "text", skip_indent(line->text));
		json_heat(json, &line->tally.heat);
		json_calls(json, "calls", annotation, line);
		cost_node__json(&line->stages, "stages", json);
		json__end_object(json);
	}
	json__end_array(json);
	json_calls(json, "calls_without_line", annotation, &annotation->no_line);
}

/* Innermost first, each with the place that it was called from. */
static void json_inlined(struct json *json, const struct inlines *inlines,
			 const struct inlined_call *call)
{
	json__begin_array(json, "inlined");
	for (int i = 0; call && i < MAX_INLINED; i++, call = inlines__outer(inlines, call)) {
		json__begin_object(json, NULL);
		json__string(json, "name", call->function);
		json__string(json, "file", plain_path(call->file));
		json__u64(json, "line", call->line);
		json__end_object(json);
	}
	json__end_array(json);
}

static void json_insn(struct json *json, const struct annotation *annotation,
		      const struct listing_row *row)
{
	const struct annotated_insn *insn = row->insn;
	struct buf text __autobuf = {};

	json__begin_object(json, NULL);
	json__u64(json, row->kind == ROW_INSN ? "offset" : "index", insn->offset);
	for (u32 i = 0; i < insn->size; i++)
		buf__hex(&text, insn->bytes[i], 2, '0');
	json__string(json, "bytes", buf__string(&text));
	json__string(json, "text", insn->text);

	if (row->kind == ROW_INSN) {
		json__u64(json, "samples", row->heat.self.samples);
		json__u64(json, "total", row->heat.total.samples);
		text.len = 0;
		buf__printf(&text, ".L%u", insn->label);
		json__string(json, "label", insn->label ? buf__string(&text) : NULL);
	}
	json__string(json, "map", insn->map);
	json__string(json, "file", *row->file ? row->file : NULL);
	json__u64(json, "line", row->line);
	json_inlined(json, annotation->inlines, row->call);
	json__end_object(json);

	if (text.err)
		buf__fail(json->out, text.err);
}

static void json_code(struct json *json, const char *key, const struct annotation *annotation,
		      enum listing_view view)
{
	struct listing listing __autolisting = {};

	if (listing__add_code(&listing, annotation, view))
		buf__fail(json->out, -ENOMEM);

	json__begin_array(json, key);
	array__for_each(row, &listing.rows) {
		if (row->insn)
			json_insn(json, annotation, row);
	}
	json__end_array(json);
}

static void json_native(struct json *json, const struct annotation *annotation)
{
	const struct function_code *code = annotation->bytes;
	char address[sizeof("0x") + 2 * sizeof(code->addr)];

	/* As a number, a kernel's address would lose its last digits in most readers. */
	snprintf(address, sizeof(address), "0x%llx", code->addr);
	json__null(json, "prog_id");
	json__string(json, "object", annotation->function->object);
	json__string(json, "address", code->bytes ? address : NULL);
	json__string(json, "code_from", code->bytes ? code_origin__name(code->origin) : NULL);
}

static void json_function(struct json *json, const struct annotation *annotation,
			  enum listing_view view)
{
	const struct function *function = annotation->function;

	json__begin_object(json, NULL);
	if (annotation->bytes)
		json_native(json, annotation);
	else
		json__u64(json, "prog_id", function->prog_id);
	json__string(json, "name", function->name);
	json__string(json, "symbol", function->symbol);
	json__string(json, "type", function__type(function).text);
	json_heat(json, &function->heat);
	cost_node__json(&annotation->stages, "stages", json);
	json_lines(json, annotation);
	json_code(json, "insns", annotation, VIEW_JIT);
	if (view & VIEW_BYTECODE)
		json_code(json, "bytecode", annotation, VIEW_BYTECODE);
	json__end_object(json);
}

static void add_csv_rows(struct table *table, const struct annotation *annotation,
			 enum listing_view view)
{
	struct listing listing __autolisting = {};

	if (listing__add_source(&listing, annotation, false, 0) ||
	    listing__add_code(&listing, annotation, view))
		table->err = -ENOMEM;

	array__for_each(row, &listing.rows) {
		if (row->kind == ROW_BLOCK || row->kind == ROW_INLINED)
			continue;
		if (annotation->bytes)
			table__unknown(table);
		else
			table__u64(table, annotation->function->prog_id);
		table__string(table, annotation->function->name);
		table__string(table, listing_row__kind_name(row));
		table__string(table, row->file);
		table__u64(table, row->line);
		if (row->insn)
			table__u64(table, row->insn->offset);
		else
			table__unknown(table);
		table__string(table, skip_indent(row->text));
		table__string(table, row->map);
		table__u64(table, row->heat.self.samples);
		table__u64(table, row->heat.total.samples);
		if (table->nr_columns == ARRAY_SIZE(csv_columns))
			table__string(table, annotation->function->object);
	}
}

/* Unlike BTF, DWARF has only the numbers of lines. Returns whether it said anything. */
static bool tell_of_missing_source(const struct annotation *annotation,
				   const struct annotator *annotator)
{
	if (!annotation->bytes || !annotation->lines.nr || annotation->lines.items[0].source)
		return false;
	pr_info("no text for the lines of %s; give --source-dir %s folder that has %s",
		annotation->function->name, annotator->sources.dir ? "another" : "a",
		base_name(annotation->file));
	return true;
}

int annotate__print(struct annotator *annotator, const function_list *functions,
		    const struct annotate_style *style, struct buf *out)
{
	struct table table __autotable = TABLE(csv_columns);
	struct json json = json__for(out);
	bool has_told = false;

	/* Only native functions have an object, and they come last. */
	if (!functions->nr || !function__is_native(functions->items[functions->nr - 1]))
		table.nr_columns--;

	if (style->format == FORMAT_JSON) {
		json__begin_object(&json, NULL);
		json__string(&json, "event", annotator->chosen.event->name);
		json__u64(&json, "samples", annotator->chosen.whole.samples);
		json__begin_array(&json, "functions");
	}

	for (size_t i = 0; !out->err && i < functions->nr; i++) {
		struct annotation annotation __autoannotation;
		int err = annotation__init(&annotation, annotator, functions->items[i]);

		if (!err && objdump_opts__are_set(&style->objdump))
			err = annotation__respell(&annotation, profile__env(annotator->profile),
						  &style->objdump);
		if (err)
			return err;

		if (style->format == FORMAT_JSON) {
			json_function(&json, &annotation, style->view);
		} else if (style->format == FORMAT_CSV) {
			add_csv_rows(&table, &annotation, style->view);
		} else {
			has_told = has_told || style->hides_source ||
				   tell_of_missing_source(&annotation, annotator);
			buf__fill(out, '\n', i > 0);
			annotation__print_text(&annotation, annotator, style, out);
		}
	}

	if (style->format == FORMAT_JSON) {
		json__end_array(&json);
		json__end_object(&json);
	} else if (style->format == FORMAT_CSV) {
		table__print(&table, FORMAT_CSV, NULL, out);
	}
	return 0;
}
