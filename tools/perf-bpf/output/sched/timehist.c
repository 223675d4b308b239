// SPDX-License-Identifier: GPL-2.0-only
#include "output/sched/timehist.h"

#include "output/sched/text.h"

static const struct column columns[] = {
	{ .key = "time_ns" },	{ .key = "cpu" },	  { .key = "event" },
	{ .key = "comm" },	{ .key = "tid" },	  { .key = "pid" },
	{ .key = "wait_ns" },	{ .key = "delay_ns" },	  { .key = "run_ns" },
	{ .key = "state" },	{ .key = "target_comm" }, { .key = "target_tid" },
	{ .key = "from_cpu" },	{ .key = "to_cpu" },	  { .key = "lost" },
	{ .key = "callchain" },
};

static const char *const event_names[] = {
	[SCHED_SWITCH] = "switch",
	[SCHED_WAKEUP] = "wakeup",
	[SCHED_MIGRATION] = "migration",
	[SCHED_LOSS] = "lost",
};

static void add_number(struct table *table, bool is_known, u64 value)
{
	if (is_known && value != UNKNOWN_TIME)
		table__u64(table, value);
	else
		table__unknown(table);
}

static void add_row(struct table *table, const struct timehist_row *row)
{
	static const struct sched_task no_task = { .tid = NO_PID, .pid = NO_PID };
	const struct sched_event *event = row->event;
	bool is_switch = event->kind == SCHED_SWITCH, is_loss = event->kind == SCHED_LOSS;
	bool is_migration = event->kind == SCHED_MIGRATION;
	const struct sched_task *current = is_loss ? &no_task : event->current;
	const struct sched_task *target = is_loss ? &no_task : event->target;
	const char state[] = { event->state, '\0' };

	add_number(table, true, row->time);
	table__id(table, event->cpu);
	table__string(table, event_names[event->kind]);
	table__string(table, current->comm);
	table__id(table, current->tid);
	table__id(table, current->pid);
	add_number(table, is_switch, row->wait);
	add_number(table, is_switch, row->delay);
	add_number(table, is_switch, row->run);
	table__string(table, is_switch ? state : NULL);
	table__string(table, target->comm);
	table__id(table, target->tid);
	table__id(table, is_migration ? event->from_cpu : NO_CPU);
	table__id(table, is_migration ? event->to_cpu : NO_CPU);
	add_number(table, is_loss, event->nr_lost);
	table__string(table, is_switch ? event->chain : NULL);
}

void timehist_printer__deinit(struct timehist_printer *printer)
{
	table__deinit(&printer->rows);
	buf__deinit(&printer->line);
}

void timehist_printer__begin(struct timehist_printer *printer)
{
	enum output_format format = printer->style->format;

	printer->rows = TABLE(columns);
	printer->json = json__for(printer->out);
	if (format == FORMAT_JSON)
		json__begin_object(&printer->json, NULL);
	if (!printer->style->has_rows)
		return;

	if (format == FORMAT_TEXT)
		timehist_printer__text_header(printer);
	else
		table__begin_stream(&printer->rows, format, &printer->json, "events");
}

void timehist_printer__row(struct timehist_printer *printer, const struct timehist_row *row)
{
	if (printer->style->format == FORMAT_TEXT)
		timehist_printer__text_row(printer, row);
	else
		add_row(&printer->rows, row);
}

void timehist_printer__end(struct timehist_printer *printer)
{
	enum output_format format = printer->style->format;

	if (format != FORMAT_TEXT && printer->style->has_rows)
		table__end_stream(&printer->rows);
	if (printer->style->has_summary)
		timehist_printer__summary(printer);
	if (format == FORMAT_JSON)
		json__end_object(&printer->json);
	if (printer->line.err)
		buf__fail(printer->out, printer->line.err);
}
