/* SPDX-License-Identifier: GPL-2.0-only */
/* What a BPF function called, and with which map, worked out from its code. Not thread-safe. */
#ifndef PERF_BPF_ANALYSIS_BPF_CALLSITE_H
#define PERF_BPF_ANALYSIS_BPF_CALLSITE_H

#include "analysis/bpf/func-code.h"
#include "analysis/profile/recording.h"

enum callsite_kind {
	CALLSITE_UNKNOWN, /* the recording lacks the code, or we cannot decode it */
	CALLSITE_HELPER, /* or a kfunc */
	CALLSITE_SUBPROG,
	CALLSITE_INTERRUPT, /* there is no call, so whatever ran above had interrupted it */
};

/* The strings last as long as the struct callsites, and equal ones are equal pointers. */
struct callsite {
	enum callsite_kind kind;
	const char *callee; /* NULL if its address has no name */
	const char *map; /* NULL if there is none, or it cannot be told */
	u32 map_id; /* for an inner map, that of the map that holds it */
	u32 subprog; /* its index, for CALLSITE_SUBPROG; otherwise 0 */
};

/* Decodes each function once, when it is first asked about. */
struct callsites {
	struct recording *recording;
	struct hash_index funcs, flows;
	ARRAY(struct func_code *) codes;
	ARRAY(void *) uses;
	struct strpool names;
};

static inline struct callsites callsites__for(struct recording *recording)
{
	return (struct callsites){ .recording = recording };
}

void callsites__deinit(struct callsites *sites);

/* All of these return 0 or -ENOMEM. */

/* For a frame that has a callee in its chain. One that is not in a BPF program is unknown. */
int callsites__find(struct callsites *sites, const struct frame *frame, struct callsite *site);

/* For an instruction of @code. */
int callsites__describe(struct callsites *sites, const struct func_code *code,
			const struct insn *call, struct callsite *site);

int callsites__code(struct callsites *sites, const struct prog *prog, u32 index,
		    const struct func_code **code);

/* As map__print_name() has it. */
int callsites__map_name(struct callsites *sites, const struct prog *prog, u32 id,
			const char **name);

/* "name" or "name+0x10" for an address in the kernel that @prog refers to, or else NULL. */
int callsites__code_name(struct callsites *sites, const struct prog *prog, u64 addr,
			 const char **name);

#endif
