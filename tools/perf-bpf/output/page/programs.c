// SPDX-License-Identifier: GPL-2.0-only
/*
 * The page's programs. The table is the JSON of progs. Beside it go each row's cells as the text has
 * them, its cost over time, and the parts that progs -v lists, each with the place to open for it.
 */
#include "output/page/writer.h"
#include "output/progs/progs.h"

/* @frame is one of the program's, or NULL. */
static int write_spot(struct page_writer *writer, const char *key, const struct frame *frame)
{
	struct symbolizer *symbolizer = writer->chosen->profile->recording.symbolizer;
	struct source_line line = {};

	if (!frame) {
		json__null(writer->json, key);
		return 0;
	}
	if (symbolizer__lines(symbolizer, frame__site(frame), &line, 1) < 0)
		return -ENOMEM;

	json__begin_object(writer->json, key);
	page_writer__function(writer, "code", annotator__function(&writer->annotator, frame));
	if (line.file)
		source_line__print(&line, &writer->text);
	page_writer__text(writer, "place");
	json__end_object(writer->json);
	return 0;
}

/* The caller ends the object. */
static int begin_part(struct page_writer *writer, const char *name, struct cost total,
		      const struct frame *frame)
{
	json__begin_object(writer->json, NULL);
	json__string(writer->json, "name", name);
	page_writer__weight(writer, "weight", total);
	return write_spot(writer, "spot", frame);
}

static int write_parts(struct page_writer *writer, const char *key, const prog_parts *parts)
{
	int err = 0;

	json__begin_array(writer->json, key);
	array__for_each(part, parts) {
		err = err ?: begin_part(writer, part->name, part->total, part->frame);
		json__u64(writer->json, "id", part->number);
		json__end_object(writer->json);
	}
	json__end_array(writer->json);
	return err;
}

static int write_lines(struct page_writer *writer, const struct prog_lines *lines)
{
	int err = 0;

	json__begin_array(writer->json, "lines");
	array__for_each(entry, &lines->all) {
		const struct prog_line *line = &(*entry)->line;
		const char *text = skip_indent(line->source.text ?: "");

		err = err ?: begin_part(writer, text, line->total, line->frame);
		json__end_object(writer->json);
	}
	json__end_array(writer->json);
	return err;
}

static int write_stages(struct page_writer *writer, const struct prog_row *row)
{
	int err = 0;

	json__begin_array(writer->json, "stages");
	cost_node__for_each(stage, &row->stages, row->total.period / LEAST_STAGE) {
		err = err ?: begin_part(writer, stage->name, stage->total, stage->frame);
		json__u64(writer->json, "depth", stage->depth - 1);
		json__bool(writer->json, "is_inlined", stage->is_inlined);
		json__end_object(writer->json);
	}
	json__end_array(writer->json);
	return err;
}

static void write_hook_part(struct page_writer *writer, const char *name, const char *cgroup,
			    struct cost cost)
{
	json__begin_object(writer->json, NULL);
	json__string(writer->json, "name", name);
	json__string(writer->json, "cgroup", cgroup);
	json__double(writer->json, "percent", 100 * cost_scale__share(&writer->table.scale, cost),
		     4);
	json__end_object(writer->json);
}

static void write_hook(struct page_writer *writer, const struct prog_detail *detail)
{
	const struct prog_row *row = detail->row;

	json__begin_array(writer->json, "hook_parts");
	for (enum hook_kind kind = 0; kind < NR_HOOK_KINDS; kind++) {
		if (row->hook_parts[kind].samples)
			write_hook_part(writer, hook_kind__name(kind), NULL, row->hook_parts[kind]);
	}
	json__end_array(writer->json);

	json__begin_array(writer->json, "slowed");
	array__for_each(process, &detail->slowed)
		write_hook_part(writer, (*process)->name, (*process)->cgroup, (*process)->cost);
	json__end_array(writer->json);
	json__string(writer->json, "advice", prog_row__advice(row));
}

/* In the table's percent, as parts of the whole recording. */
static void write_series(struct page_writer *writer, const char *key, const struct cost *costs)
{
	json__begin_array(writer->json, key);
	for (u32 i = 0; i < writer->times.axis.nr; i++)
		json__double(writer->json, NULL,
			     100 * cost_scale__share(&writer->table.scale, costs[i]), 6);
	json__end_array(writer->json);
}

static void write_over_time(struct page_writer *writer, const struct cost_over_time *costs)
{
	json__begin_object(writer->json, "over_time");
	if (costs) {
		write_series(writer, "total", costs->total);
		write_series(writer, "hook", costs->hook);
	}
	json__end_object(writer->json);
}

static int write_program(struct page_writer *writer, struct prog_row *row)
{
	static const char *const keys[NR_PROG_FIELDS] = {
		[FIELD_BILL] = "bill",	   [FIELD_HOOK] = "hook",
		[FIELD_TOTAL] = "total",   [FIELD_SELF] = "self",
		[FIELD_RATE] = "rate",	   [FIELD_RUN_TIME] = "run_time",
		[FIELD_ID] = "id",	   [FIELD_NAME] = "name",
		[FIELD_TYPE] = "type",	   [FIELD_ATTACHED] = "attached",
		[FIELD_LOADER] = "loader", [FIELD_HOTTEST] = "hottest",
	};
	struct prog_detail detail __cleanup(prog_detail__deinit);
	int err = prog_detail__init(&detail, &writer->table, row);

	json__begin_object(writer->json, NULL);
	json__begin_object(writer->json, "cells");
	for (int field = 0; field < NR_PROG_FIELDS; field++) {
		prog_row__print_field(row, &writer->table.scale, field, &writer->text);
		page_writer__text(writer, keys[field]);
	}
	json__end_object(writer->json);

	page_writer__weight(writer, "weight", row->total);
	write_over_time(writer, rows_over_time__find(&writer->times, row));
	write_hook(writer, &detail);
	err = err ?: write_spot(writer, "hottest", row->hottest.frame);
	err = err ?: write_lines(writer, &detail.lines);
	err = err ?: write_stages(writer, row);
	err = err ?: write_parts(writer, "functions", &detail.funcs);
	err = err ?: write_parts(writer, "helpers", &detail.helpers);
	err = err ?: write_parts(writer, "maps", &detail.maps);
	json__end_object(writer->json);
	return err;
}

/* Whoever is sent the page did not see the warnings that were printed while it was made. */
static void print_losses(const struct profile *profile, struct buf *out)
{
	const struct reader *reader = &profile->recording.session.reader;
	u64 lost = max(reader->stats.lost_samples, reader->stats.lost_records);

	if (reader->input.is_cut || reader->input.is_damaged)
		buf__puts(out,
			  "The recording is cut short or damaged, so this is only a part of it\n");
	if (lost)
		buf__printf(out,
			    "Records were lost while recording (%llu), so figures may be low\n",
			    lost);
	if (reader->stats.throttles)
		buf__puts(out, "The kernel throttled sampling, so figures may be low\n");
}

int page_writer__write_programs(struct page_writer *writer)
{
	struct prog_table *table = &writer->table;
	int err = 0;

	progs__json(table, &(struct progs_style){}, &writer->text);
	json__literal(writer->json, "progs", buf__string(&writer->text));
	writer->text.len = 0;

	print_losses(writer->chosen->profile, &writer->text);
	progs__print_notes(table, RECORDED_STATS_FIX, &writer->text);
	progs__print_overhead(table, &writer->text);
	page_writer__text(writer, "notes");
	json__bool(writer->json, "is_lower_bound", !table->scale.has_chains || table->lacks_stats);
	json__bool(writer->json, "is_filtered",
		   !writer->chosen->profile->has_all_samples || table->has_selectors);
	json__u64(writer->json, "nr_idle", table->nr_idle);
	write_over_time(writer, &writer->times.all);

	json__begin_array(writer->json, "details");
	array__for_each(row, &table->rows)
		err = err ?: write_program(writer, *row);
	json__end_array(writer->json);
	return err;
}
