/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a recording through a bounded window, one batch at a time. All side-band records up to a
 * sample's time are in its batch or an earlier one.
 */
#ifndef PERF_BPF_DATA_READER_H
#define PERF_BPF_DATA_READER_H

#include "data/backlog.h"
#include "data/expand.h"
#include "format/note.h"

struct reader_opts {
	bool in_time_order; /* or else samples come in any order */
	bool with_sideband; /* among the samples too, in time order */
	bool only_counts; /* batches have no records, and no side-band for the timeline */
	bool as_stored; /* ignores times, and keeps the FINISHED_ROUNDs among the records */
	size_t max_held; /* bytes of a round that wait in memory and are read only once; 0 for a few MiB */

	/* Sees every record as it is stored, on whichever thread reads it. */
	int (*watch)(void *ctx, const struct raw_record *record, u64 offset);
	void *ctx;

	struct stat_reader *counts; /* gets what 'stat record' wrote, from reader__describe() */
};

struct description_ref {
	const u8 *data;
	u64 offset;
};

/* When zeroed, it is empty. */
struct batch {
	record_refs records;
	record_refs sideband; /* for the timeline, in time order */

	ARRAY(struct description_ref) descriptions; /* for reader__describe() */
	struct buf tracing_data;

	struct arena arena;
	struct block *blocks; /* those that nothing needs after this batch */
	bool is_last;
};

struct record_stats {
	u64 total;
	u64 by_type[NR_RECORD_TYPES];
	ARRAY(u64) samples; /* by event index */
	u64 orphans; /* samples of no known event */
	u64 lost_records; /* for want of room in a ring */
	u64 lost_samples;
	u64 throttles; /* that cost more than idle time */
};

struct reader {
	struct input input;
	struct perf_env *env;
	struct reader_opts opts;
	struct record_stats stats;

	struct stream stream;
	struct order_queue records, sideband;
	struct backlog backlog;
	struct expander expander;
	struct note note;
	bool has_times, expands, has_newer_notes;
	u32 serial; /* of the next record */

	/* Times. All records up to @due have been seen, and those up to @flushed handed on. */
	u64 flushed, due, next_due, newest;
	bool is_flushing;
	size_t max_loaded; /* bytes, past which a flush gives up the order of time */
};

int reader__open(struct reader *reader, struct source source, struct perf_env *env);
void reader__close(struct reader *reader);
void batch__deinit(struct batch *batch);

/*
 * Refills @batch, which invalidates its old contents. Unless @alone, other threads may be using the
 * previous batch and the perf_env meanwhile. It then never blocks or adds an event, and may return
 * an empty batch.
 */
int reader__fill(struct reader *reader, struct batch *batch, bool alone);

/* How many of the source's bytes have been dealt with, roughly. */
static inline u64 reader__progress(const struct reader *reader)
{
	return reader->stream.read_offset - reader->backlog.left_in_source;
}

/* Frees the window once all batches have ended. What it has learnt stays. */
void reader__finish(struct reader *reader);

/* Adds to the perf_env what @batch says about the recording. Nobody else may be using it. */
int reader__describe(struct reader *reader, const struct batch *batch);

#endif
