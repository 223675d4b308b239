/* SPDX-License-Identifier: GPL-2.0-only */
/* libtraceevent trusts formats and payloads, as they come from the kernel. Ours come from a file. */
#ifndef PERF_BPF_DATA_TRACING_GUARD_H
#define PERF_BPF_DATA_TRACING_GUARD_H

#include "data/tracing.h"

struct tep_event;
struct tep_format_field;

/* A record's size is a u16. */
#define TRACE_MAX_PAYLOAD (64 * KiB)

/*
 * A format that passes the guard reads no more than this many bytes. The caller must zero those
 * after the payload.
 */
#define TRACE_READABLE_SIZE (16 * TRACE_MAX_PAYLOAD)

struct trace_field trace_field__of(const struct tep_format_field *field);

/* Tries the parser on @text in a child process. Returns 0, -EBADMSG if it crashes or hangs, or -errno. */
int tracing_guard__try_format(const char *system, const char *text);

bool tracing_guard__can_print(const struct tep_event *event, const void *raw, u32 size);

#endif
