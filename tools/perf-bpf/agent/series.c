// SPDX-License-Identifier: GPL-2.0-only
#include "agent/series.h"

#include <math.h>

#include "base/text.h"

/* A cgroup's path can have thousands of characters. */
#define MAX_LABEL_LEN 256

void metric__print_heading(const struct metric *metric, struct buf *out)
{
	buf__printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
		    ends_with(metric->name, "_total") ? "counter" : "gauge");
}

static void print_value(double value, struct buf *out)
{
	buf__printf(out, " %.15g\n", value);
}

void metric__print(const struct metric *metric, double value, struct buf *out)
{
	metric__print_heading(metric, out);
	buf__puts(out, metric->name);
	print_value(value, out);
}

/* Anyone can name a process or a cgroup, and Prometheus refuses a whole scrape for one bad byte. */
static void print_label(const char *name, const char *value, struct buf *out)
{
	char text[MAX_LABEL_LEN];
	size_t len = strnlen(value, sizeof(text));

	memcpy(text, value, len);
	text__disarm(text, len);

	buf__printf(out, "%s%s=\"", out->len ? "," : "", name);
	for (size_t i = 0; i < len; i++) {
		if (text[i] == '"' || text[i] == '\\')
			buf__putc(out, '\\');
		buf__putc(out, text[i]);
	}
	buf__putc(out, '"');
}

/* Without @labels, each is "other". The result lasts until the next call. */
static const char *format_labels(struct series_set *set, const char *const *labels)
{
	set->scratch.len = 0;
	for (size_t i = 0; set->label_names[i]; i++)
		print_label(set->label_names[i], labels ? labels[i] ?: "" : "other", &set->scratch);
	return buf__string(&set->scratch);
}

static struct series *new_series(const char *labels)
{
	struct series *series = calloc(1, sizeof(*series) + strlen(labels) + 1);

	if (!series)
		return NULL;
	memcpy(series->labels, labels, strlen(labels));
	for (int i = 0; i < MAX_SERIES_VALUES; i++)
		series->values[i] = NAN;
	return series;
}

struct series *series_set__get(struct series_set *set, const char *const *labels)
{
	struct series *series;
	const char *text;

	if (!set->other)
		set->other = new_series(format_labels(set, NULL));
	text = format_labels(set, labels);
	if (!set->other || set->scratch.err)
		return NULL;

	hash_index__for_each(series, &set->by_labels, hash_string(text)) {
		if (streq(series->labels, text))
			return series;
	}
	if (set->all.nr >= set->limit || streq(text, set->other->labels))
		return set->other;

	series = new_series(text);
	if (!series || array__push(&set->all, series)) {
		free(series);
		return NULL;
	}
	return hash_index__add(&set->by_labels, hash_string(text), series) ? NULL : series;
}

void series_set__expire(struct series_set *set, u64 time)
{
	size_t kept = 0;

	array__for_each(series, &set->all) {
		if ((*series)->used_at >= time) {
			set->all.items[kept++] = *series;
			continue;
		}
		hash_index__remove(&set->by_labels, hash_string((*series)->labels), *series);
		free(*series);
	}
	set->all.nr = kept;
}

void series_set__deinit(struct series_set *set)
{
	array__for_each(series, &set->all)
		free(*series);
	free(take_pointer(set->other));
	array__deinit(&set->all);
	hash_index__deinit(&set->by_labels);
	buf__deinit(&set->scratch);
}

void series_set__print(const struct series_set *set, const struct metric *metric, int index,
		       const char *more_labels, struct buf *out)
{
	for (size_t i = 0; i <= set->all.nr; i++) {
		const struct series *series = i < set->all.nr ? set->all.items[i] : set->other;

		if (!series || isnan(series->values[index]))
			continue;
		buf__printf(out, "%s{%s%s}", metric->name, series->labels, more_labels);
		print_value(series->values[index], out);
	}
}

void series_set__print_all(const struct series_set *set, const struct metric *metrics, int nr,
			   struct buf *out)
{
	for (int i = 0; i < nr; i++) {
		metric__print_heading(&metrics[i], out);
		series_set__print(set, &metrics[i], i, "", out);
	}
}
