/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session is one pass over a recording, on all CPUs. Open it, and give session__run() a visitor.
 *
 * The recording is read in batches. For each, one thread updates the perf_env and the timeline. They
 * then stay unchanged while all threads visit slices of the batch's samples. Meanwhile, one reads
 * the next batch.
 */
#ifndef PERF_BPF_MACHINE_SESSION_H
#define PERF_BPF_MACHINE_SESSION_H

#include <stdatomic.h>

#include "base/workers.h"
#include "data/reader.h"
#include "machine/timeline.h"

struct session {
	struct perf_env env;
	struct reader reader;
	struct timeline timeline;
	struct workers *workers;

	ARRAY(const struct event *) events; /* a copy that the reading thread leaves alone */
	atomic_ullong nr_bad_samples;
};

struct slice {
	const struct record_ref *refs;
	size_t nr;
	unsigned int worker;
};

/*
 * Call it at the top of a loop over a slice. Another CPU read the records, so they are not in our
 * cache.
 */
static inline void slice__prefetch(struct slice slice, size_t index)
{
	const struct record_ref *ref = &slice.refs[min(index + 6, slice.nr - 1)];

	prefetch(ref->data);
	prefetch(ref->data + ref->size / 2);
	prefetch(ref->data + ref->size - 1);
}

/* Any of the functions may be NULL. */
struct visitor {
	struct reader_opts reading;
	void *ctx;

	/* Before each batch, with no other thread at work. The timeline may not have the batch yet. */
	int (*prepare)(void *ctx);
	/* On many threads at once. */
	int (*visit)(void *ctx, struct slice slice);
	/* After visit(), on the same thread, but for one slice at a time and in their order. */
	int (*commit)(void *ctx, struct slice slice);

	bool shows_progress;
	bool tells_of_losses; /* in words of its own */
};

/* @jobs is 0 to suit the machine. Close it even if this fails. */
int session__open(struct session *session, struct source source, unsigned int jobs);
void session__close(struct session *session);

/* Only once. Warns of what the recording has lost. */
int session__run(struct session *session, const struct visitor *visitor);

/*
 * Returns an error if the recording was damaged. Call it last: we show what could be read, and then
 * fail.
 */
static inline int session__verdict(const struct session *session)
{
	return session->reader.input.is_damaged ? -EBADMSG : 0;
}

/* False if @ref is no sample, or a malformed one. */
static inline bool session__sample(struct session *session, const struct record_ref *ref,
				   struct sample *sample)
{
	if (!ref->event)
		return false;
	if (unlikely(!sample__parse(sample, ref->event, ref->data, ref->size))) {
		session->nr_bad_samples++;
		return false;
	}
	sample->period = ref->period ?: sample->period;
	return true;
}

/*
 * The event that the sample counts for. For a member of a group, that differs from sample->event,
 * which gives its layout.
 */
static inline const struct event *session__event(const struct session *session,
						 const struct record_ref *ref)
{
	return session->events.items[ref->member];
}

#endif
