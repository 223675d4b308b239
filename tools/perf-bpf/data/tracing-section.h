/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the TRACING_DATA feature, which is laid out like the head of a trace.dat. */
#ifndef PERF_BPF_DATA_TRACING_SECTION_H
#define PERF_BPF_DATA_TRACING_SECTION_H

#include "base/arena.h"
#include "base/array.h"
#include "base/cursor.h"

/* A tracefs "format" file. */
struct trace_format {
	u32 id;
	const char *system;
	const char *name; /* "system:event" */
	const char *text;
};

/* When zeroed, it is empty. The texts are copies. */
struct tracing_section {
	struct arena arena;
	bool is_big_endian;
	u8 long_size; /* of the recorder, which can be less than the kernel's */
	const char *header_page;
	const char *printk_formats;
	ARRAY(struct trace_format) formats;
};

void tracing_section__deinit(struct tracing_section *section);

/* Sets @in's byte order, since the section states its own. */
int tracing_section__read(struct tracing_section *section, struct cursor *in);

#endif
