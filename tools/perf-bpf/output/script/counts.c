// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/counts.h"

int script__print_counts(void *out, const struct stat_reader *reader)
{
	if (reader->nr_rounds == 1)
		buf__printf(out, "%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL", "ENA",
			    "RUN", "TIME", "EVENT");

	array__for_each(count, &reader->counts.all) {
		buf__textf(out, "%3d %8d %15llu %15llu %15llu %15llu %s", (int)count->cpu,
			   (int)count->tid ?: -1, count->sum.value, count->sum.enabled,
			   count->sum.running, reader->time, count->name);
		buf__putc(out, '\n');
	}
	return buf__flush(out);
}
