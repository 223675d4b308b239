/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists a profile's BPF functions, each with its samples. Choose some with annotator__select(), and
 * pass each to annotation__init() for its lines and instructions. natives.h adds user and
 * kernel functions. Not thread-safe.
 */
#ifndef PERF_BPF_ANALYSIS_ANNOTATE_ANNOTATOR_H
#define PERF_BPF_ANALYSIS_ANNOTATE_ANNOTATOR_H

#include "analysis/annotate/source-file.h"
#include "analysis/bpf/charge.h"
#include "analysis/profile/event-choice.h"
#include "env/hook.h"
#include "symbol/code.h"

struct heat {
	struct cost self; /* the sampled address is in it */
	struct cost total; /* any frame is, and no interrupt came between; a sample counts once */
	struct cost interrupted; /* in interrupts that landed on it, which are no part of @total */
};

struct function {
	const struct prog *prog; /* NULL if it is native, or the recording has only its symbol */
	u32 index; /* in @prog; 0 is the main function */
	u32 prog_id; /* 0 if unknown */
	const char *name;
	const char *symbol; /* as report shows it */
	struct heat heat;
	ARRAY(const struct stack *) stacks; /* all that pass through it */

	/* Only for a native one. */
	struct code_addr start;
	u32 size;
	const char *object; /* as report shows it */
};

typedef ARRAY(const struct function *) function_list;

/* Must not move once it is made. */
struct annotator {
	const struct profile *profile;
	struct event_choice chosen;

	ARRAY(struct function *) functions; /* of BPF: sampled or not, the hottest first */
	ARRAY(struct function *) natives; /* by the samples in their own code, the most first */
	bool has_natives;
	struct function **by_frame;

	struct charger charger;
	struct source_files sources;
	struct code_reader reader;
	struct hash_index index, native_index;
	struct arena arena;
};

/* The profile should have BY_CHAIN, and @source_dir may be NULL. Deinit it even if this fails. */
int annotator__init(struct annotator *annotator, const struct event_choice *chosen,
		    const char *source_dir);
void annotator__deinit(struct annotator *annotator);

/* NULL if @frame is in no BPF function, nor in a native one that has been listed. */
static inline const struct function *annotator__function(const struct annotator *annotator,
							 const struct frame *frame)
{
	return annotator->by_frame[frame->id];
}

/* NULL if the recording does not describe it. */
const struct function *annotator__find(const struct annotator *annotator, u32 prog_id, u32 index);

/* The main function of its program, or itself if that is unknown. */
const struct function *annotator__main_of(const struct annotator *annotator,
					  const struct function *function);

/* Whether @function is part of one of @progs, as for --prog. */
bool annotator__is_in(const struct annotator *annotator, const struct function *function,
		      const struct word_list *progs);

/*
 * Adds the functions that one of @names means: by their name, their symbol, or their program as
 * --prog selects it. Unsampled ones count only if none is sampled. @progs, unless it is empty,
 * narrows the choice. A program's functions stay together.
 */
int annotator__select(const struct annotator *annotator, const struct word_list *names,
		      const struct word_list *progs, function_list *selected);

/* Counts @stack for a function that is in it, unless that has been done. Returns 0 or -ENOMEM. */
int function__charge(struct function *function, const struct stack *stack, bool is_self,
		     bool is_interrupted);

static inline bool function__is_native(const struct function *function)
{
	return function->start.dso;
}

static inline bool dso__is_kernel_code(const struct dso *dso)
{
	return dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE;
}

/* Whether it is a native function of the kernel or a module. */
static inline bool function__is_in_kernel(const struct function *function)
{
	return function__is_native(function) && dso__is_kernel_code(function->start.dso);
}

/* "xdp", "user", "kernel" or "unknown". */
struct type_name function__type(const struct function *function);

static inline bool function__has_jit_code(const struct function *function)
{
	return function->prog && prog__func(function->prog, function->index).code;
}

#endif
