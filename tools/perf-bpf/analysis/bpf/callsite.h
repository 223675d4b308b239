/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a BPF function calls at a given address, and on which map, worked out from its code. A call
 * chain cannot tell that: it has no maps, and it lacks a helper that jumped on to another function.
 *
 * Get a cache from callsites__for(), and ask it with callsites__find(). It is not thread-safe.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_CALLSITE_H
#define PERF_BPF_ANALYSIS_BPF_CALLSITE_H

#include "analysis/bpf/func-code.h"
#include "analysis/profile/recording.h"

enum callsite_kind {
	CALLSITE_UNKNOWN, /* the recording lacks the code, or we cannot decode it */
	CALLSITE_HELPER, /* or a kfunc */
	CALLSITE_SUBPROG,
	CALLSITE_INTERRUPT, /* no call precedes the address, so the program was interrupted there */
	CALLSITE_NONE, /* the sample is in the program's own code, and in no inlined helper */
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
	struct hash_index funcs; /* @codes, by program id and function index */
	struct hash_index flows; /* @uses, by program id */
	ARRAY(struct func_code *) codes;
	ARRAY(void *) uses; /* results of map_flow__trace() */
	struct strpool names;
};

static inline struct callsites callsites__for(struct recording *recording)
{
	return (struct callsites){ .recording = recording };
}

void callsites__deinit(struct callsites *sites);

/* These return 0 or -ENOMEM. What they hand out belongs to @sites. */

/*
 * Describes the call that returns to @frame, which must not be the innermost of its stack. A frame
 * outside BPF gives CALLSITE_UNKNOWN.
 */
int callsites__find(struct callsites *sites, const struct frame *frame, struct callsite *site);

/* For the frame that was sampled: the helper that was inlined there, with "(inlined)" in its name. */
int callsites__find_inlined(struct callsites *sites, const struct frame *frame,
			    struct callsite *site);

/* Describes @call, which is a call instruction in @code's JIT code. */
int callsites__describe(struct callsites *sites, const struct func_code *code,
			const struct insn *call, struct callsite *site);

/* The disassembly of function @index of @prog. */
int callsites__code(struct callsites *sites, const struct prog *prog, u32 index,
		    const struct func_code **code);

/* The name that map__print_name() gives to map @id. */
int callsites__map_name(struct callsites *sites, const struct prog *prog, u32 id,
			const char **name);

/* Sets @name to "symbol" or "symbol+0x10" for a kernel address that @prog refers to, or to NULL. */
int callsites__code_name(struct callsites *sites, const struct prog *prog, u64 addr,
			 const char **name);

#endif
