/* SPDX-License-Identifier: GPL-2.0-only */
/* What a scriptlet has written to a bpf-output event, as text. */
#ifndef PERF_BPF_OUTPUT_COMMON_MESSAGE_H
#define PERF_BPF_OUTPUT_COMMON_MESSAGE_H

#include "base/cursor.h"
#include "env/env.h"
#include "format/sample.h"

/* Whether it comes from <perf-bpf.h>. Any program can write any bytes to such an event. */
bool message__is_from_header(const struct perf_env *env, const struct sample *sample);

/*
 * Adds it without a final newline. Its later lines start with @indent spaces, so that none can
 * pass for an event. @env has the BTF.
 */
void message__print(const struct perf_env *env, const struct sample *sample, u32 indent,
		    struct buf *out);

/* message-format.c: printf(), for the bytes after the magic. False if they make no sense. */
bool message__format(struct cursor *in, struct buf *out);

#endif
