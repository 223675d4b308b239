// SPDX-License-Identifier: GPL-2.0-only
/* timehist's rows as text, in perf's columns. */
#include "output/sched/text.h"
#include "output/sched/timehist.h"

#define NAME_WIDTH TIMEHIST_NAME_WIDTH

void timehist_printer__text_header(struct timehist_printer *printer)
{
	static const char dashes[] = "------------------------------";
	static const struct {
		const char *time, *cpu, *name, *wait, *delay, *run, *state;
	} lines[] = {
		{ "time", "cpu", "task name", "wait time", "sch delay", "run time", "state" },
		{ "", "", "[tid/pid]", "(msec)", "(msec)", "(msec)", "" },
		{ dashes, dashes, dashes, dashes, dashes, dashes, dashes },
	};
	const struct perf_env *env = &printer->timehist->trace.recording->session.env;
	struct buf *out = printer->out;

	/* The spare column is perf's. */
	if (printer->style->cpu_visual)
		printer->nr_cpus = min(env->nr_cpus_available ?: 4, SCHED_MAX_CPUS) + 1;

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		buf__printf(out, "%15.15s %6.6s ", lines[i].time, lines[i].cpu);
		if (printer->nr_cpus) {
			buf__putc(out, ' ');
			for (u32 cpu = 0; cpu < printer->nr_cpus; cpu++)
				buf__putc(out, i ? " -"[i - 1] : "0123456789abcdef"[cpu % 16]);
			buf__putc(out, ' ');
		}
		buf__printf(out, " %-*s  %9.9s  %9.9s  %9.9s", NAME_WIDTH, lines[i].name,
			    lines[i].wait, lines[i].delay, lines[i].run);
		if (printer->style->state)
			buf__printf(out, "  %5.5s", lines[i].state);
		buf__putc(out, '\n');
	}
}

static void print_cpu_visual(struct buf *line, const struct sched_event *event, u32 nr_cpus)
{
	int margin = event->kind == SCHED_MIGRATION ? 2 : 1;
	char mark = ' ';

	if (event->kind == SCHED_MIGRATION)
		mark = 'm';
	else if (event->kind == SCHED_SWITCH)
		mark = event->current->tid ? 's' : 'i';

	buf__fill(line, ' ', margin + event->cpu);
	buf__putc(line, mark);
	buf__fill(line, ' ', (s64)nr_cpus - event->cpu - 1 + margin);
}

static void pad_name(struct buf *line, size_t start)
{
	buf__fill(line, ' ', (s64)(start + NAME_WIDTH - line->len));
}

static void print_switch(struct timehist_printer *printer, const struct timehist_row *row)
{
	const struct timehist_opts *opts = printer->timehist->opts;
	const struct sched_event *event = row->event;
	const u64 times[] = { row->wait, row->delay, row->run };
	bool is_idle = !event->current->tid;
	struct buf *line = &printer->line;

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		print_msec(line, times[i], 10);
		buf__putc(line, ' ');
	}
	if (printer->style->state) {
		buf__puts(line, "     ");
		buf__putc(line, is_idle ? 'I' : event->state);
		buf__putc(line, ' ');
	}

	if (opts->next) {
		size_t start = line->len + 1;

		buf__puts(line, " next: ");
		buf__text(line, event->comm);
		buf__putc(line, '[');
		buf__decimal(line, event->target->tid, 0, ' ');
		buf__putc(line, ']');
		pad_name(line, start);
	} else if (opts->wakeups) {
		buf__fill(line, ' ', 2 + NAME_WIDTH);
	}

	if (event->chain && !is_idle) {
		buf__puts(line, "   ");
		buf__text(line, event->chain);
	}
}

static void print_event(struct timehist_printer *printer, const struct timehist_row *row)
{
	const struct sched_event *event = row->event;
	struct buf *line = &printer->line;
	size_t start;

	buf__puts(line, " [");
	buf__decimal(line, event->cpu, 4, '0');
	buf__puts(line, "] ");
	if (printer->nr_cpus)
		print_cpu_visual(line, event, printer->nr_cpus);

	buf__putc(line, ' ');
	start = line->len;
	if (event->kind == SCHED_SWITCH && !event->current->tid)
		buf__puts(line, "<idle>");
	else
		print_task(line, event->current);
	pad_name(line, start);
	buf__putc(line, ' ');

	if (event->kind == SCHED_SWITCH) {
		print_switch(printer, row);
		return;
	}

	buf__fill(line, ' ', 3 * 11 + 1);
	buf__puts(line, event->kind == SCHED_WAKEUP ? "awakened: " : "migrated: ");
	print_task(line, event->target);
	if (event->kind == SCHED_MIGRATION)
		buf__printf(line, " cpu %d => %d", (int)event->from_cpu, (int)event->to_cpu);
}

void timehist_printer__text_row(struct timehist_printer *printer, const struct timehist_row *row)
{
	const struct sched_event *event = row->event;
	struct buf *line = &printer->line;

	line->len = 0;
	print_seconds(line, row->time, 15);
	if (event->kind == SCHED_LOSS)
		buf__printf(line, " lost %llu events on cpu %d", event->nr_lost, (int)event->cpu);
	else
		print_event(printer, row);
	buf__putc(line, '\n');
	buf__add(printer->out, line->data, line->len);
}
