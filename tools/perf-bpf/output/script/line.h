/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of one record in script. Each thread has a printer of its own. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_LINE_H
#define PERF_BPF_OUTPUT_SCRIPT_LINE_H

#include "output/script/code.h"
#include "output/script/frames.h"
#include "output/script/script.h"

struct event_format {
	u64 fields;
	bool shows_chain;
	bool is_newer; /* see enum script_dialect */
	const char *label; /* its name, padded and disarmed, and a colon */
	size_t label_len;
	const char *const *registers; /* their names */
	u64 wall_clock_offset; /* from a sample's time to the time of day */
	bool turns_on, turns_off; /* the output */
};

/* How a thread's last line started. Its next usually starts in the same way. */
struct known_start {
	const char *comm;
	u32 pid, tid, cpu;
	u32 len;
	u64 fields;
	bool shows_chain, is_newer;
	char text[48];
};

struct script_printer {
	const struct script_opts *opts;
	struct recording *recording;
	struct resolver *resolver;
	struct frame_texts texts;
	address_list chain;
	struct buf out;
	struct known_start starts[64]; /* by tid */

	/* Text that depends on these needs one printer to see all records. */
	s64 data_src_width; /* the widest so far */
	u64 time_base; /* what times are relative to; 0 until the first */
	bool is_off;
	struct sampled_code code;
};

struct script_printer *script_printer__new(struct recording *recording,
					   const struct script_opts *opts,
					   struct frame_cache *cache);
void script_printer__delete(struct script_printer *printer);

/*
 * These add to printer->out, unless a filter is against it. It lacks the call chains until
 * printer->texts is flushed. They return 0 or -ENOMEM.
 */
int script_printer__sample(struct script_printer *printer, const struct event_format *format,
			   const struct event *event, const struct sample *sample, u64 when);
int script_printer__sideband(struct script_printer *printer, const struct event_format *format,
			     const struct sideband *record, u64 when);

#endif
