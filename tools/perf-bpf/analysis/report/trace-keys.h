/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sort keys that are fields of the recording's tracepoints, such as "next_comm", or
 * "sched_switch.next_comm" for that of one event.
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_TRACE_KEYS_H
#define PERF_BPF_ANALYSIS_REPORT_TRACE_KEYS_H

#include "analysis/report/sort.h"

#define MAX_TRACE_KEYS 48

struct trace_key {
	struct sort_key key; /* has no describe() */
	char name[128];
};

/* Must not move once it has a key. When zeroed, it is empty. */
struct trace_keys {
	struct trace_key items[MAX_TRACE_KEYS];
	size_t nr;
};

/* Gives the one key for @name, which need not be a field. NULL if there is no room. */
const struct sort_key *trace_keys__intern(struct trace_keys *keys, const char *name);

/* Returns 1 if a tracepoint of @profiles has the field, 0 if none has, or a negative errno. */
int trace_key__exists(const struct sort_key *key, const struct profiles *profiles);

/* Adds a key for each field of each tracepoint, with commas between. */
int trace_keys__list(const struct profiles *profiles, struct buf *out);

/* Adds " NAME=VALUE" for each field of the subject's tracepoint, whatever its format makes of them. */
int key_subject__raw_trace(const struct key_subject *subject, struct buf *out);

int trace_key__describe(const struct sort_key *key, const struct key_subject *subject,
			struct key_value *value);

#endif
