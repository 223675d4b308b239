// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/summary.h"

#include "data/feature.h"

static const struct column stats_columns[] = { { .key = "type" },
					       { .key = "event" },
					       { .key = "records" } };

void summary__print_header(const struct reader *reader, bool in_full, struct buf *out)
{
	const struct input *input = &reader->input;
	struct file_section data = input->is_pipe ? (struct file_section){} : input->header.data;
	char date[32];

	buf__printf(out, "# ========\n# captured on    : %s",
		    ctime_r(&input->source.stat.st_mtime, date) ?: "?\n");
	buf__printf(out, "# header version : 1\n# data offset    : %llu\n", data.offset);
	buf__printf(out, "# data size      : %llu\n# feat offset    : %llu\n", data.size,
		    data.offset + data.size);
	features__print(reader->env, in_full, out);

	if (!input->is_pipe) {
		buf__puts(out, "# missing features: ");
		for (int bit = 1; bit < NR_FEATURES; bit++) {
			if (!(reader->env->features & BIT(bit)))
				buf__printf(out, "%s ", feature__name(bit));
		}
		buf__putc(out, '\n');
	}
	buf__puts(out, "# ========\n#\n");
}

static void print_stats_text(const struct reader *reader, struct buf *out)
{
	const struct record_stats *stats = &reader->stats;

	buf__printf(out, "\nAggregated stats:\n%20s events: %10llu\n", "TOTAL", stats->total);
	for (u32 type = 1; type < NR_RECORD_TYPES; type++) {
		if (stats->by_type[type] && record__type_name(type))
			buf__printf(out, "%20s events: %10llu  (%4.1f%%)\n",
				    record__type_name(type), stats->by_type[type],
				    100.0 * (double)stats->by_type[type] / (double)stats->total);
	}

	for (size_t i = 0; i < stats->samples.nr; i++) {
		if (!stats->samples.items[i])
			continue;
		buf__text(out, reader->env->events.all.items[i]->name);
		buf__printf(out, " stats:\n%20s events: %10llu\n", "SAMPLE",
			    stats->samples.items[i]);
	}
}

static void add_count(struct table *table, const char *type, const char *event, u64 count)
{
	if (!type || !count)
		return;
	table__string(table, type);
	table__string(table, event);
	table__u64(table, count);
}

void summary__print_stats(const struct reader *reader, enum output_format format, struct buf *out)
{
	struct table table __autotable = TABLE(stats_columns);
	const struct record_stats *stats = &reader->stats;

	if (format == FORMAT_TEXT) {
		print_stats_text(reader, out);
		return;
	}

	add_count(&table, "TOTAL", NULL, stats->total);
	for (u32 type = 1; type < NR_RECORD_TYPES; type++)
		add_count(&table, record__type_name(type), NULL, stats->by_type[type]);
	for (size_t i = 0; i < stats->samples.nr; i++)
		add_count(&table, "SAMPLE", reader->env->events.all.items[i]->name,
			  stats->samples.items[i]);
	table__print(&table, format, "stats", out);
}
