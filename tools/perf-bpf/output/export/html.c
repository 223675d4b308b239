// SPDX-License-Identifier: GPL-2.0-only
/* One page that needs no other. All that comes from a recording goes in as JSON: see web/page.d.ts. */
#include "analysis/annotate/listing.h"
#include "output/export/export.h"
#include "output/export/markup.h"
#include "output/progs/progs.h"
#include "base/text.h"

/* A frame outside BPF is left out of the page if it has less than 1/LEAST_PART of the samples. */
#define LEAST_PART 20000

EMBED_TEXT(page_html, "output/export/web/page.html");
EMBED_TEXT(page_css, "output/export/web/page.css");
EMBED_TEXT(page_flames_js, "output/export/web/page-flames.js");
EMBED_TEXT(page_code_js, "output/export/web/page-code.js");
EMBED_TEXT(page_js, "output/export/web/page.js");

struct tree_writer {
	const struct flame_node *nodes;
	struct json *json;
	u64 least;
	u32 *numbers; /* by name: from 1, in the order of first use */
	ARRAY(const struct flame_name *) used;
};

static void json_take(struct json *json, const char *key, struct buf *text)
{
	json__string(json, key, buf__string(text));
	if (text->err)
		buf__fail(json->out, text->err);
	text->len = 0;
}

static void write_node(struct tree_writer *writer, const struct flame_node *node, bool is_in_bpf)
{
	u32 *number = &writer->numbers[node->name->id];

	is_in_bpf |= node->name->kind == FLAME_BPF;
	if (!is_in_bpf && !node->leads_to_bpf && node->total[SIDE_SHOWN] < writer->least)
		return;

	if (!*number && array__push(&writer->used, node->name))
		buf__fail(writer->json->out, -ENOMEM);
	*number = *number ?: writer->used.nr;

	json__u64(writer->json, NULL, node->depth);
	json__u64(writer->json, NULL, *number - 1);
	json__u64(writer->json, NULL, node->total[SIDE_SHOWN]);
	for (u32 i = node->first_child; i; i = writer->nodes[i].next_sibling)
		write_node(writer, &writer->nodes[i], is_in_bpf);
}

static void write_names(const struct tree_writer *writer)
{
	static const char *const kinds[] = { "root", "process", "user", "kernel", "bpf", "line" };
	struct json *json = writer->json;

	json__begin_array(json, "names");
	array__for_each(name, &writer->used) {
		json__begin_object(json, NULL);
		json__string(json, "kind", kinds[(*name)->kind]);
		json__string(json, "text", (*name)->text);
		if ((*name)->label_at)
			json__string(json, "label", flame_name__label(*name));
		json__end_object(json);
	}
	json__end_array(json);
}

static int write_flames(const struct export_job *export, struct json *json)
{
	struct flames flames __cleanup(flames__deinit) = { export->flames };
	struct tree_writer writer = { .json = json };

	/* Always include the lines. The page's script hides them unless they are asked for. */
	flames.opts.has_lines = flames.opts.is_drawn = true;
	if (export__build_flames(export, &flames))
		return -ENOMEM;

	writer.nodes = flames.nodes.items;
	writer.least = writer.nodes->total[SIDE_SHOWN] / LEAST_PART;
	writer.numbers = calloc(flames.names.nr, sizeof(*writer.numbers));
	if (!writer.numbers)
		return -ENOMEM;

	json__begin_array(json, "nodes");
	write_node(&writer, writer.nodes, false);
	json__end_array(json);
	write_names(&writer);

	free(writer.numbers);
	array__deinit(&writer.used);
	return 0;
}

static int write_progs(const struct export_job *export, struct profile *profile, struct json *json)
{
	struct progs_opts opts = { .selectors = export->progs };
	struct prog_table table __cleanup(prog_table__deinit);
	struct buf text __autobuf = {};

	if (prog_table__init(&table, profile, &opts))
		return -ENOMEM;

	json__begin_array(json, "programs");
	array__for_each(row, &table.rows) {
		json__begin_object(json, NULL);
		json__u64(json, "id", (*row)->id);
		json__begin_array(json, "cells");
		for (int field = 0; field < NR_PROG_FIELDS; field++) {
			prog_row__print_field(*row, &table.scale, field, &text);
			json_take(json, NULL, &text);
		}
		json__end_array(json);
		json__end_object(json);
	}
	json__end_array(json);

	buf__puts(&text, "Percentages are of ");
	cost_scale__print_base(&table.scale, &text);
	buf__puts(&text, ".\n");
	progs__print_notes(&table, RECORDED_STATS_FIX, &text);
	progs__print_overhead(&table, &text);
	progs__print_sum(&table, &text);
	json_take(json, "notes", &text);
	return 0;
}

static void write_rows(const struct export_job *export, const struct listing *listing,
		       const char *key, struct json *json)
{
	struct buf text __autobuf = {};

	json__begin_array(json, key);
	array__for_each(row, &listing->rows) {
		json__begin_array(json, NULL);
		json__string(json, NULL, listing_row__kind_name(row));
		json__u64(json, NULL, flame_opts__weigh(&export->flames, row->heat.total));
		json__u64(json, NULL, flame_opts__weigh(&export->flames, row->heat.self));

		if (row->insn && row->insn->label)
			buf__printf(&text, ".L%u: ", row->insn->label);
		if (row->insn)
			buf__printf(&text, row->kind == ROW_INSN ? "%x" : "%u", row->insn->offset);
		else if (*row->file && !listing_row__is_under_line(row))
			buf__printf(&text, "%s:%s", base_name(row->file),
				    line_number(row->line).text);
		json_take(json, NULL, &text);

		if (row->kind == ROW_LINE || row->kind == ROW_BLOCK)
			buf__text(&text, listing_row__source(row));
		else if (listing_row__is_under_line(row))
			listing_row__print_detail(row, &text);
		else
			buf__text(&text, row->text);
		if (row->map)
			buf__textf(&text, " (map %s)", row->map);
		json_take(json, NULL, &text);
		json__end_array(json);
	}
	json__end_array(json);
}

static int write_function(const struct export_job *export, struct annotator *annotator,
			  const struct function *function, struct json *json)
{
	struct listing source __autolisting = {}, code __autolisting = {};
	struct annotation annotation __autoannotation;

	if (annotation__init(&annotation, annotator, function) ||
	    listing__add_source(&source, &annotation, false, DEFAULT_CONTEXT) ||
	    listing__add_code(&code, &annotation, VIEW_ALL))
		return -ENOMEM;

	json__begin_object(json, NULL);
	json__u64(json, "program", function->prog_id);
	json__string(json, "name", function->name);
	json__string(json, "symbol", function->symbol);
	json__string(json, "type", function__type(function).text);
	json__u64(json, "total", flame_opts__weigh(&export->flames, function->heat.total));
	write_rows(export, &source, "source", json);
	write_rows(export, &code, "code", json);
	json__end_object(json);
	return 0;
}

static int write_input(const struct export_job *export, const struct event_choice *input,
		       struct json *json)
{
	const struct perf_env *env = profile__env(input->profile);
	struct annotator annotator __cleanup(annotator__deinit);
	int err = annotator__init(&annotator, input, export->source_dir);

	json__begin_object(json, NULL);
	json__string(json, "name", event_choice__input(input));
	json__string(json, "host", env->hostname);
	json__string(json, "kernel", env->os_release);
	json__string(json, "arch", env->arch);
	json__string(json, "event", input->event->name);
	err = err ?: write_progs(export, input->profile, json);

	json__begin_array(json, "functions");
	array__for_each(function, &annotator.functions) {
		if (!err && (*function)->stacks.nr)
			err = write_function(export, &annotator, *function, json);
	}
	json__end_array(json);
	json__end_object(json);
	return err;
}

static int write_data(const struct export_job *export, struct json *json)
{
	int err = 0;

	json__begin_object(json, NULL);
	json__string(json, "unit", export__unit(export));
	json__bool(json, "showsLines", export->flames.has_lines);
	json__bool(json, "isBpfOnly", export->flames.is_bpf_only);

	json__begin_array(json, "columns");
	for (int field = 0; field < NR_PROG_FIELDS; field++) {
		json__begin_object(json, NULL);
		json__string(json, "title", prog_fields[field].title);
		json__bool(json, "isNumber", !prog_fields[field].is_left_aligned);
		json__bool(json, "isName", field == FIELD_NAME);
		json__end_object(json);
	}
	json__end_array(json);

	json__begin_array(json, "inputs");
	array__for_each(input, &export->inputs)
		err = err ?: write_input(export, input, json);
	json__end_array(json);

	err = err ?: write_flames(export, json);
	json__end_object(json);
	return err;
}

void export__print_html(const struct export_job *export, struct buf *out)
{
	struct buf title __autobuf = {};
	struct json json = json__for(out);
	int err;

	buf__puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		       "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>");
	export__print_title(export, &title);
	markup__text(out, buf__string(&title));
	buf__printf(out, "</title>\n<style>\n%s</style>\n%s", page_css, page_html);

	buf__puts(out, "<script id=\"data\" type=\"application/json\">");
	err = write_data(export, &json) ?: title.err;
	if (err)
		buf__fail(out, err);
	buf__printf(out, "</script>\n<script>\n%s%s%s</script>\n</html>\n", page_flames_js,
		    page_code_js, page_js);
}
