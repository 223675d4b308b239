// SPDX-License-Identifier: GPL-2.0-only
/* perf's two forms for programs, -x and -j: a line for each count. Our fields come after its own. */
#include "output/stat/stat.h"

#include "format/time-event.h"

const char *count_row__absence(const struct count_row *row)
{
	if (count_row__is_counted(row))
		return NULL;
	return row->count->source == SOURCE_UNSUPPORTED ? "<not supported>" : "<not counted>";
}

/* Only one CPU or thread has the duration. */
bool stat_view__shows(const struct stat_view *view, const struct count_row *row)
{
	if (row->value.mean > 0)
		return true;
	return !view->hides_zeros && (!count_row__is_counted(row) ||
				      attr__time_event(row->count->attr) != TIME_EVENT_DURATION);
}

const char *aggr_mode__name(enum aggr_mode mode)
{
	static const char *const names[] = {
		[AGGR_GLOBAL] = "",   [AGGR_THREAD] = "thread", [AGGR_CPU] = "cpu",
		[AGGR_CORE] = "core", [AGGR_CACHE] = "cache",	[AGGR_CLUSTER] = "cluster",
		[AGGR_DIE] = "die",   [AGGR_SOCKET] = "socket", [AGGR_NODE] = "node",
	};

	return names[mode];
}

/* A thread chooses its own name, and must not shift the fields with a @separator in it. */
static void name_thread(const struct count *count, const char *separator, struct buf *out)
{
	char comm[COMM_SIZE];

	memcpy(comm, count->comm, sizeof(comm));
	for (char *at = comm; separator && (at = strstr(at, separator)); at++)
		*at = '_';
	if (count->tid)
		buf__textf(out, "%s-%u", comm, count->tid);
	else
		buf__puts(out, "all");
}

void stat_view__print_place_fields(const struct stat_view *view, const struct count *count,
				   struct buf *out)
{
	if (view->mode == AGGR_GLOBAL)
		return;

	if (view->mode == AGGR_THREAD)
		name_thread(count, view->separator, out);
	else if (view->mode != AGGR_CPU)
		buf__printf(out, "%s%s%u", count->group, view->separator, count->nr_cpus);
	else if (count->cpu != ANY_CPU)
		buf__printf(out, "CPU%u", count->cpu);
	else
		buf__puts(out, "all");
	buf__puts(out, view->separator);
}

static u64 mean_running(const struct count_stats *stats, const struct count_row *row)
{
	return row->running / stats->elapsed.nr;
}

static void print_separated(const struct stat_view *view, const struct count_stats *stats,
			    const struct count_row *row, struct buf *out)
{
	const char *absence = count_row__absence(row), *sep = view->separator;
	const struct count *count = row->count;

	if (stat_view__has_time(view))
		buf__printf(out, "%llu.%09llu%s", view->time / NSEC_PER_SEC,
			    view->time % NSEC_PER_SEC, sep);
	else if (view->is_summary && !view->no_summary_field)
		buf__printf(out, "summary%s", sep);
	stat_view__print_place_fields(view, count, out);

	if (absence)
		buf__puts(out, absence);
	else
		buf__printf(out, "%.*f", count_row__decimals(row), count_row__value(row));
	buf__printf(out, "%s%s%s", sep, count->unit.name, sep);
	buf__text(out, count->name);

	if (view->has_cgroups) {
		buf__puts(out, sep);
		buf__text(out, count->cgroup ?: "");
	}
	if (view->has_noise)
		buf__printf(out, "%s%.2f%%", sep, spread__percent(&row->value));
	buf__printf(out, "%s%llu%s%.2f%s", sep, mean_running(stats, row), sep,
		    count_row__running_percent(row), sep);

	if (row->metric.unit)
		buf__printf(out, "%.*f", row->metric.decimals, row->metric.value);
	buf__printf(out, "%s%s", sep, row->metric.unit ?: "");
	if (count->prog_id) {
		buf__printf(out, "%s%u%s", sep, count->prog_id, sep);
		buf__text(out, count->prog_name);
	}
	buf__putc(out, '\n');
}

/* perf has most numbers as strings, and its users' scripts expect that. */
void json__quoted(struct json *json, const char *key, double value, int decimals)
{
	struct buf text __autobuf = {};

	buf__printf(&text, "%.*f", decimals, value);
	json__string(json, key, buf__string(&text));
	if (text.err)
		buf__fail(json->out, text.err);
}

static void json__place(struct json *json, enum aggr_mode mode, const struct count *count)
{
	struct buf thread __autobuf = {};

	if (mode == AGGR_THREAD) {
		name_thread(count, NULL, &thread);
		json__string(json, aggr_mode__name(mode), buf__string(&thread));
	} else if (aggr_mode__groups_cpus(mode)) {
		json__string(json, aggr_mode__name(mode), count->group);
		json__u64(json, "aggregate-number", count->nr_cpus);
	} else if (count->cpu != ANY_CPU) {
		json__quoted(json, "cpu", count->cpu, 0);
	}
	if (thread.err)
		buf__fail(json->out, thread.err);
}

void stat_view__begin_json_line(const struct stat_view *view, const struct count *count,
				struct json *json)
{
	json__begin_object(json, NULL);
	if (stat_view__has_time(view))
		json__double(json, "interval", (double)view->time / NSEC_PER_SEC, 9);
	json__place(json, view->mode, count);
}

static void print_json_line(const struct stat_view *view, const struct count_stats *stats,
			    const struct count_row *row, struct buf *out)
{
	const char *absence = count_row__absence(row);
	const struct count *count = row->count;
	struct json json = json__for(out);

	stat_view__begin_json_line(view, count, &json);
	if (absence)
		json__literal(&json, "counter-value",
			      count->source == SOURCE_UNSUPPORTED ? "\"<not supported>\"" :
								    "\"<not counted>\"");
	else
		json__quoted(&json, "counter-value", count_row__value(row), 6);
	json__string(&json, "unit", count->unit.name);
	json__string(&json, "event", count->name);

	if (view->has_cgroups)
		json__string(&json, "cgroup", count->cgroup ?: "");
	if (view->has_noise)
		json__double(&json, "variance", spread__percent(&row->value), 2);
	json__u64(&json, "event-runtime", mean_running(stats, row));
	json__double(&json, "pcnt-running", count_row__running_percent(row), 2);
	json__quoted(&json, "metric-value", row->metric.value, 6);
	json__string(&json, "metric-unit", row->metric.unit ?: "");

	if (count->prog_id) {
		json__u64(&json, "prog-id", count->prog_id);
		json__string(&json, "prog", count->prog_name);
	}
	json__end_object(&json);
}

static void print_lines(const struct stat_view *view, const struct count_stats *stats,
			struct buf *out)
{
	if (view->only_ratios) {
		stat_view__print_ratios(view, stats, view->separator && !view->nr_printed, out);
		return;
	}
	array__for_each(row, &stats->rows) {
		if (stat_view__shows(view, row))
			(view->separator ? print_separated : print_json_line)(view, stats, row,
									      out);
	}
}

void stat_view__print(struct stat_view *view, const struct count_stats *stats, struct buf *out)
{
	if (view->clears_screen && !view->is_summary)
		buf__puts(out, "\033[H\033[2J");

	switch (view->style) {
	case STAT_TEXT:
		stat_view__print_text(view, stats, out);
		break;
	case STAT_SEPARATED:
	case STAT_JSON_LINES:
		print_lines(view, stats, out);
		break;
	case STAT_JSON:
	case STAT_CSV:
		stat_view__print_table(view, stats, out);
		break;
	}
	view->nr_printed++;
}
