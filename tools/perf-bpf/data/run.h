/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run is a number of records that follow each other in a block. Nearly all of a recording is long
 * runs of samples. Taking those as a whole is three times as fast as taking each record, because the
 * loop does nothing else and keeps its state in registers.
 */
#ifndef PERF_BPF_DATA_RUN_H
#define PERF_BPF_DATA_RUN_H

#include "data/order.h"
#include "data/stream.h"

struct record_run {
	const u8 *data;
	u32 size, nr;
	u32 first_serial;
	u64 oldest, newest; /* times */
};

/* A header and a time. */
#define MIN_TIMED_SAMPLE_SIZE 16

#define RUN_PREFETCH_BYTES 512

/* A record without a time takes effect at once. */
static inline bool is_real_time(u64 time)
{
	return time && time != U64_MAX;
}

/*
 * Takes up to @max_size bytes of samples from @framer, and numbers them from @serial. It stops at any
 * record that is not a whole sample with a known event and a time, so the run may be empty.
 *
 * Unless they are NULL, @refs gets an entry for each sample, and @counts counts them by event index.
 */
static __always_inline struct record_run framer__take_samples(struct framer *framer,
							      size_t max_size,
							      const struct event_list *events,
							      u32 serial, struct record_ref *refs,
							      u64 *counts)
{
	struct record_run run = { framer->at, .first_serial = serial, .oldest = U64_MAX };
	size_t room = min((size_t)(framer->end - framer->at), max_size);
	bool swap = events->swap;

	while (room - run.size >= MIN_TIMED_SAMPLE_SIZE) {
		const u8 *data = run.data + run.size;
		struct perf_event_header header = record__header(data, swap);
		const struct event *event;
		u64 time;

		prefetch((const void *)((uintptr_t)data + RUN_PREFETCH_BYTES));
		if (unlikely(header.type != PERF_RECORD_SAMPLE || header.size > room - run.size))
			break;
		event = event_list__of_sample(events, data, header.size);
		if (unlikely(!event || !event->layout.time ||
			     header.size < event->layout.fixed_size))
			break;
		time = load_u64(data + event->layout.time, swap);
		if (unlikely(!is_real_time(time)))
			break;

		if (refs)
			refs[run.nr] = (struct record_ref){
				.data = data,
				.when = time,
				.event = event,
				.size = header.size,
				.member = event->index,
				.serial = serial + run.nr,
			};
		if (counts)
			counts[event->index]++;
		run.oldest = min(run.oldest, time);
		run.newest = max(run.newest, time);
		run.size += header.size;
		run.nr++;
	}

	if (run.nr)
		framer->at += run.size;
	return run;
}

#endif
