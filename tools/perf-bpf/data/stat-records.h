/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recordings of counts, as 'perf stat record' makes them. They list the threads and the CPUs, and
 * then have a round for each interval, or one for the whole run. A round has a STAT record for each
 * event on each CPU or thread, with its count since the start, and ends with a STAT_ROUND.
 */
#ifndef PERF_BPF_DATA_STAT_RECORDS_H
#define PERF_BPF_DATA_STAT_RECORDS_H

#include "data/writer.h"
#include "format/count.h"

/* How the counts were printed when they were recorded. */
struct stat_config {
	struct aggregation aggregation;
	u32 interval_ms;
	bool scales;
};

enum cpu_map_type {
	CPU_MAP_LIST,
	CPU_MAP_MASK,
	CPU_MAP_RANGE,
};

enum stat_config_tag {
	STAT_CONFIG_AGGR_MODE,
	STAT_CONFIG_INTERVAL,
	STAT_CONFIG_SCALE,
	STAT_CONFIG_CACHE_LEVEL,
	NR_STAT_CONFIG_TAGS,
};

enum event_update_kind {
	EVENT_UPDATE_UNIT = 0,
	EVENT_UPDATE_SCALE = 1,
	EVENT_UPDATE_CPUS = 3,
};

/* perf's numbers for them. Its eighth stands for no choice. */
static const enum aggr_mode recorded_aggr_modes[] = {
	AGGR_CPU,   AGGR_GLOBAL, AGGR_SOCKET, AGGR_DIE,	   AGGR_CLUSTER,
	AGGR_CACHE, AGGR_CORE,	 AGGR_THREAD, AGGR_GLOBAL, AGGR_NODE,
};

/*
 * stat-writer.c. In place of writer__start(): adds the events of @counts to the writer's env, and
 * writes all that comes before the first round. The counts of one event must be next to each other.
 */
int writer__start_counts(struct writer *writer, const struct counts *counts,
			 const struct stat_config *config);

/* @totals are those same counts, after @time since the start. It flushes. */
int writer__add_round(struct writer *writer, const struct counts *totals, u64 time, bool is_final);

struct stat_thread {
	u32 tid;
	char comm[COMM_SIZE];
};

struct stat_reading {
	u32 event, thread; /* indexes */
	u32 cpu;
	struct counter_reading total;
};

/* stat-reader.c. The caller sets the first two fields, and puts it in its struct reader_opts. */
struct stat_reader {
	int (*take_round)(void *ctx, const struct stat_reader *reader);
	void *ctx;

	struct stat_config config;
	struct id_list cpus; /* just ANY_CPU if threads were counted */
	ARRAY(struct stat_thread) threads;
	ARRAY(struct count_unit) units; /* by event index */

	struct counts counts; /* since the last round */
	u64 time, elapsed; /* since the start, and since the last round */
	u64 nr_rounds;

	ARRAY(struct stat_reading) readings, last_readings;
	u64 nr_records, nr_unsupported;
};

void stat_reader__deinit(struct stat_reader *reader);

static inline bool record__is_of_counts(u32 type)
{
	return type >= RECORD_THREAD_MAP && type <= RECORD_STAT_ROUND;
}

/* @in is over a whole record, of any type. After -EBADMSG, it says what was wrong. */
int stat_reader__add(struct stat_reader *reader, const struct event_list *events,
		     struct cursor *in);

#endif
