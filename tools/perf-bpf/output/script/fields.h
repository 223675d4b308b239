/* SPDX-License-Identifier: GPL-2.0-only */
/* Which fields script prints for an event: perf's defaults for its type, as changed by -F. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_FIELDS_H
#define PERF_BPF_OUTPUT_SCRIPT_FIELDS_H

#include "format/event.h"

/* These say how a frame prints. */
#define SHOW_SYM BIT(0)
#define SHOW_SYMOFF BIT(1)
#define SHOW_DSO BIT(2)
#define SHOW_DSOFF BIT(3)
#define SHOW_SRCLINE BIT(4)
#define FRAME_FIELDS (BIT(5) - 1)

#define SHOW_COMM BIT(5)
#define SHOW_PID BIT(6)
#define SHOW_TID BIT(7)
#define SHOW_CPU BIT(8)
#define SHOW_MISC BIT(9)
#define SHOW_TIME BIT(10)
#define SHOW_PERIOD BIT(11)
#define SHOW_EVENT BIT(12)
#define SHOW_TRACE BIT(13)
#define SHOW_ADDR BIT(14)
#define SHOW_DATA_SRC BIT(15)
#define SHOW_WEIGHT BIT(16)
#define SHOW_INS_LAT BIT(17)
#define SHOW_RETIRE_LAT BIT(18)
#define SHOW_IP BIT(19)
#define SHOW_BPF_OUTPUT BIT(20)
#define SHOW_PHYS_ADDR BIT(21)
#define SHOW_DATA_PAGE_SIZE BIT(22)
#define SHOW_CODE_PAGE_SIZE BIT(23)
#define SHOW_TOD BIT(24)
#define SHOW_CGROUP BIT(25)
#define SHOW_IREGS BIT(26)
#define SHOW_UREGS BIT(27)
#define SHOW_BRSTACK BIT(28)
#define SHOW_BRSTACKSYM BIT(29)
#define SHOW_BRSTACKOFF BIT(30)
#define SHOW_INSN BIT(31)
#define SHOW_INSNLEN BIT(32)
#define SHOW_DISASM BIT(33)
#define SHOW_SRCCODE BIT(34)
#define SHOW_BRSTACKINSN BIT(35)
#define SHOW_BRSTACKINSNLEN BIT(36)
#define SHOW_BRSTACKDISASM BIT(37)

#define BLOCK_FIELDS (SHOW_BRSTACKINSN | SHOW_BRSTACKINSNLEN | SHOW_BRSTACKDISASM)
#define BRANCH_FIELDS (SHOW_BRSTACK | SHOW_BRSTACKSYM | SHOW_BRSTACKOFF)
#define INSN_FIELDS (SHOW_INSN | SHOW_INSNLEN | SHOW_DISASM)

/* When zeroed, it leaves the defaults alone. */
struct script_fields {
	struct field_choice {
		u64 added, removed;
		bool replaces_defaults;
	} by_type[PERF_TYPE_MAX + 1]; /* the last is for any other PMU */
};

/* Adds one -F, such as "comm,ip", "+pid,-period" or "trace:time". Says so if it is wrong. */
int script_fields__parse(struct script_fields *fields, const char *text);

/* Leaves out what the samples lack, but says so and fails if the user asked for that. */
int script_fields__for_event(const struct script_fields *fields, const struct event *event,
			     bool has_chains, u64 *shown);

#endif
