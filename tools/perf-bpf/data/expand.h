/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some samples are not complete in themselves: one that reads a group stands for a sample of each
 * member, and one with a deferred call chain gets the user part from a later record. This turns
 * both into ordinary samples.
 */
#ifndef PERF_BPF_DATA_EXPAND_H
#define PERF_BPF_DATA_EXPAND_H

#include <sys/queue.h>

#include "base/arena.h"
#include "data/order.h"

struct expander {
	const struct event_list *events;
	struct arena arena;
	struct hash_index counters;

	TAILQ_HEAD(, held_sample) held;
	struct hash_index held_by_tid;
	size_t held_bytes;

	record_refs scratch;
};

void expander__init(struct expander *expander, const struct event_list *events);
void expander__deinit(struct expander *expander);

bool event__needs_expanding(const struct event *event);

/* Rewrites @refs, which are in time order. New records go into @arena. */
int expander__run(struct expander *expander, record_refs *refs, struct arena *arena, bool is_last);

#endif
