/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of programs and one program's detail, as text, JSON and CSV. */
#ifndef PERF_BPF_OUTPUT_PROGS_PROGS_H
#define PERF_BPF_OUTPUT_PROGS_PROGS_H

#include "analysis/progs/detail.h"
#include "output/common/table.h"

#define LIVE_STATS_FIX "leave out --no-run-stats"
#define RECORDED_STATS_FIX "record with -a, and without --no-run-stats"

struct progs_style {
	enum output_format format;
	bool is_verbose; /* each program is opened up */
	const char *stats_fix; /* how to get run statistics: one of the above */
	u32 interval; /* from 1, for one table in a series; otherwise 0 */
};

void progs__print(struct prog_table *table, const struct progs_style *style, struct buf *out);

/* Two of the formats of the above. */
void progs__json(struct prog_table *table, const struct progs_style *style, struct buf *out);
void progs__csv(const struct prog_table *table, const struct progs_style *style, struct buf *out);

/* The columns of the text, for whoever lays them out in another way. */
enum prog_field {
	FIELD_BILL,
	FIELD_HOOK,
	FIELD_TOTAL,
	FIELD_SELF,
	FIELD_RATE,
	FIELD_RUN_TIME,
	FIELD_ID,
	FIELD_NAME,
	FIELD_TYPE,
	FIELD_ATTACHED,
	FIELD_LOADER,
	FIELD_HOTTEST,
	NR_PROG_FIELDS,
};

extern const struct column prog_fields[NR_PROG_FIELDS];

/* These add text that has not been disarmed. */
void prog_row__print_field(const struct prog_row *row, const struct cost_scale *scale,
			   enum prog_field field, struct buf *out);
void share__print(double share, int width, struct buf *out);
void cost_scale__print_base(const struct cost_scale *scale, struct buf *out); /* "one CPU" */
void source_line__print(const struct source_line *line, struct buf *out);
void bytes__print(u64 bytes, struct buf *out);

/* Two whole lines: what is wrong with the map called @name, and what to do. */
void map_trouble__print_note(const struct map_health *health, const char *name, struct buf *out);

/* What the marks before TOTAL mean. */
#define UNSEEN_NOTE "from run statistics: sampling missed this time, as with interrupts off"
#define ESTIMATE_NOTE \
	"an estimate: the hook was shared out by runs, or is partly hidden from sampling"
#define UNMEASURABLE_NOTE "runs with interrupts off, where sampling cannot see"

static inline const char *unmeasurable__advice(const struct prog_table *table,
					       const char *stats_fix)
{
	if (!table->scale.is_time)
		return "record cpu-clock with --run-stats";
	return table->lacks_stats ? stats_fix : "it counts for its caller";
}

/* Whole lines: what the marks in the rows mean, all BPF as a share of the machine, and our own cost. */
void progs__print_notes(const struct prog_table *table, const char *stats_fix, struct buf *out);
void progs__print_sum(const struct prog_table *table, struct buf *out);
void progs__print_overhead(const struct prog_table *table, struct buf *out);

#endif
