// SPDX-License-Identifier: GPL-2.0-only
#include "output/sched/timehist.h"

#include "output/sched/text.h"

/* There can be millions of rows, so they go out one by one and not through a struct table. */
enum field {
	FIELD_TIME,
	FIELD_CPU,
	FIELD_EVENT,
	FIELD_COMM,
	FIELD_TID,
	FIELD_PID,
	FIELD_WAIT,
	FIELD_DELAY,
	FIELD_RUN,
	FIELD_STATE,
	FIELD_TARGET_COMM,
	FIELD_TARGET_TID,
	FIELD_FROM_CPU,
	FIELD_TO_CPU,
	FIELD_LOST,
	FIELD_CHAIN,
	NR_FIELDS,
};

static const char *const keys[NR_FIELDS] = {
	"time_ns",  "cpu",	"event",  "comm",      "tid",	      "pid",
	"wait_ns",  "delay_ns", "run_ns", "state",     "target_comm", "target_tid",
	"from_cpu", "to_cpu",	"lost",	  "callchain",
};

static const char *const event_names[] = {
	[SCHED_SWITCH] = "switch",
	[SCHED_WAKEUP] = "wakeup",
	[SCHED_MIGRATION] = "migration",
	[SCHED_LOSS] = "lost",
};

/* All zeroes is unknown. */
struct value {
	const char *text;
	u64 number;
	bool is_number;
};

static struct value text(const char *string)
{
	return (struct value){ .text = string };
}

static struct value number(u64 value)
{
	return (struct value){ .number = value, .is_number = value != UNKNOWN_TIME };
}

static struct value id(u32 value)
{
	return number(value == NO_PID ? UNKNOWN_TIME : value);
}

static void take_apart(const struct timehist_row *row, const char *state, struct value *values)
{
	const struct sched_event *event = row->event;

	values[FIELD_TIME] = number(row->time);
	values[FIELD_CPU] = id(event->cpu);
	values[FIELD_EVENT] = text(event_names[event->kind]);
	if (event->kind == SCHED_LOSS) {
		values[FIELD_LOST] = number(event->nr_lost);
		return;
	}

	values[FIELD_COMM] = text(event->current->comm);
	values[FIELD_TID] = id(event->current->tid);
	values[FIELD_PID] = id(event->current->pid);
	values[FIELD_TARGET_COMM] = text(event->target->comm);
	values[FIELD_TARGET_TID] = id(event->target->tid);

	if (event->kind == SCHED_MIGRATION) {
		values[FIELD_FROM_CPU] = id(event->from_cpu);
		values[FIELD_TO_CPU] = id(event->to_cpu);
	} else if (event->kind == SCHED_SWITCH) {
		values[FIELD_WAIT] = number(row->wait);
		values[FIELD_DELAY] = number(row->delay);
		values[FIELD_RUN] = number(row->run);
		values[FIELD_STATE] = text(state);
		values[FIELD_CHAIN] = text(event->chain);
	}
}

static void print_json_row(struct json *json, const struct value *values)
{
	json__begin_object(json, NULL);
	for (size_t i = 0; i < NR_FIELDS; i++) {
		if (values[i].is_number)
			json__u64(json, keys[i], values[i].number);
		else if (values[i].text)
			json__string(json, keys[i], values[i].text);
	}
	json__end_object(json);
}

static void print_csv_row(struct buf *out, const struct value *values)
{
	for (size_t i = 0; i < NR_FIELDS; i++) {
		if (values[i].is_number)
			buf__decimal(out, values[i].number, 0, ' ');
		else if (values[i].text)
			csv__string(out, values[i].text);
		buf__putc(out, i < NR_FIELDS - 1 ? ',' : '\n');
	}
}

void timehist_printer__deinit(struct timehist_printer *printer)
{
	buf__deinit(&printer->line);
}

void timehist_printer__begin(struct timehist_printer *printer)
{
	enum output_format format = printer->style->format;

	printer->json = json__for(printer->out);
	if (format == FORMAT_JSON)
		json__begin_object(&printer->json, NULL);
	if (!printer->style->has_rows)
		return;

	if (format == FORMAT_TEXT)
		timehist_printer__text_header(printer);
	if (format == FORMAT_JSON)
		json__begin_array(&printer->json, "events");
	for (size_t i = 0; format == FORMAT_CSV && i < NR_FIELDS; i++)
		buf__printf(printer->out, "%s%c", keys[i], i < NR_FIELDS - 1 ? ',' : '\n');
}

static void print_fields(struct timehist_printer *printer, const struct timehist_row *row)
{
	const char state[] = { row->event->state, '\0' };
	struct value values[NR_FIELDS] = {};

	take_apart(row, state, values);
	if (printer->style->format == FORMAT_JSON)
		print_json_row(&printer->json, values);
	else
		print_csv_row(printer->out, values);
}

void timehist_printer__row(struct timehist_printer *printer, const struct timehist_row *row)
{
	if (printer->style->format == FORMAT_TEXT)
		timehist_printer__text_row(printer, row);
	else
		print_fields(printer, row);
}

void timehist_printer__end(struct timehist_printer *printer)
{
	bool is_json = printer->style->format == FORMAT_JSON;

	if (is_json && printer->style->has_rows)
		json__end_array(&printer->json);
	if (printer->style->has_summary)
		timehist_printer__summary(printer);
	if (is_json)
		json__end_object(&printer->json);
	if (printer->line.err)
		buf__fail(printer->out, printer->line.err);
}
