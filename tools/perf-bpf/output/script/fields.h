/* SPDX-License-Identifier: GPL-2.0-only */
/* Which fields script prints for an event: perf's defaults for its type, as changed by -F. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_FIELDS_H
#define PERF_BPF_OUTPUT_SCRIPT_FIELDS_H

#include "format/event.h"

enum script_field {
	/* These say how a frame prints. */
	SHOW_SYM = 1 << 0,
	SHOW_SYMOFF = 1 << 1,
	SHOW_DSO = 1 << 2,
	SHOW_DSOFF = 1 << 3,
	SHOW_SRCLINE = 1 << 4,
	FRAME_FIELDS = (1 << 5) - 1,

	SHOW_COMM = 1 << 5,
	SHOW_PID = 1 << 6,
	SHOW_TID = 1 << 7,
	SHOW_CPU = 1 << 8,
	SHOW_MISC = 1 << 9,
	SHOW_TIME = 1 << 10,
	SHOW_PERIOD = 1 << 11,
	SHOW_EVENT = 1 << 12,
	SHOW_TRACE = 1 << 13,
	SHOW_ADDR = 1 << 14,
	SHOW_DATA_SRC = 1 << 15,
	SHOW_WEIGHT = 1 << 16,
	SHOW_INS_LAT = 1 << 17,
	SHOW_RETIRE_LAT = 1 << 18,
	SHOW_IP = 1 << 19,
	SHOW_BPF_OUTPUT = 1 << 20,
	SHOW_PHYS_ADDR = 1 << 21,
	SHOW_DATA_PAGE_SIZE = 1 << 22,
	SHOW_CODE_PAGE_SIZE = 1 << 23,
};

/* When zeroed, it leaves the defaults alone. */
struct script_fields {
	struct field_choice {
		u32 added, removed;
		bool replaces_defaults;
	} by_type[PERF_TYPE_MAX + 1]; /* the last is for any other PMU */
};

/* Adds one -F, such as "comm,ip", "+pid,-period" or "trace:time". Says so if it is wrong. */
int script_fields__parse(struct script_fields *fields, const char *text);

/* Leaves out what the samples lack, but says so and fails if the user asked for that. */
int script_fields__for_event(const struct script_fields *fields, const struct event *event,
			     bool has_chains, u32 *shown);

#endif
