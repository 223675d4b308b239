/* SPDX-License-Identifier: GPL-2.0-only */
/* Header features: the sections that follow the records in a file, and precede them in a pipe. */
#ifndef PERF_BPF_DATA_FEATURE_H
#define PERF_BPF_DATA_FEATURE_H

#include "env/env.h"

#define MAX_FEATURE_SIZE (2 * GiB)
#define MAX_PROGS (4 * MiB)

/* "BPF_BTF", or NULL for a bit that we do not know. */
const char *feature__name(u64 bit);

/* Adds to what @env knows, and ignores unknown bits. After -EBADMSG, @in says what was wrong. */
int feature__read(u64 bit, struct cursor *in, struct perf_env *env);

/* Writes the section and returns true, unless @env has nothing to put in it. */
bool feature__write(enum feature_bit bit, const struct perf_env *env, struct buf *out);

/* Lists them all as perf does. Long ones appear only if @in_full. */
void features__print(const struct perf_env *env, bool in_full, struct buf *out);

/* The string that most sections are made of. */
bool feature__read_string(struct cursor *in, const char **text);
void feature__write_string(const char *text, struct buf *out);

/* One entry of the BUILD_ID feature, which is also a whole record in a pipe. */
int build_id_entry__read(struct cursor *in, struct perf_env *env);
void build_id_entry__write(const struct build_id_entry *entry, struct buf *out);

/* The size at which a file stores the attrs of @events. */
u32 events__attr_size(const struct event_list *events);

#endif
