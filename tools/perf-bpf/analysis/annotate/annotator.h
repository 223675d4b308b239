/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists a profile's BPF functions, each with its samples. Choose some with annotator__select(), and
 * pass each to annotation__init() for its lines and instructions. Not thread-safe.
 */
#ifndef PERF_BPF_ANALYSIS_ANNOTATE_ANNOTATOR_H
#define PERF_BPF_ANALYSIS_ANNOTATE_ANNOTATOR_H

#include "analysis/annotate/source-file.h"
#include "analysis/bpf/charge.h"
#include "analysis/profile/event-choice.h"
#include "env/hook.h"

struct heat {
	struct cost self; /* the sampled address is in it */
	struct cost total; /* any frame is, and no interrupt came between; a sample counts once */
	struct cost interrupted; /* in interrupts that landed on it, which are no part of @total */
};

struct bpf_function {
	const struct prog *prog; /* NULL if the recording has only its symbol */
	u32 index; /* in @prog; 0 is the main function */
	u32 prog_id; /* 0 if unknown */
	const char *name;
	const char *symbol; /* as report shows it */
	struct heat heat;
	ARRAY(const struct stack *) stacks; /* all that pass through it */
};

typedef ARRAY(const struct bpf_function *) function_list;

/* Must not move once it is made. */
struct annotator {
	const struct profile *profile;
	struct event_choice chosen;

	ARRAY(struct bpf_function *) functions; /* sampled or not, the hottest first */
	struct bpf_function **by_frame;

	struct charger charger;
	struct source_files sources;
	struct hash_index index;
	struct arena arena;
};

/* The profile should have BY_CHAIN, and @source_dir may be NULL. Deinit it even if this fails. */
int annotator__init(struct annotator *annotator, const struct event_choice *chosen,
		    const char *source_dir);
void annotator__deinit(struct annotator *annotator);

/* NULL if @frame is not in a BPF function. */
static inline const struct bpf_function *annotator__function(const struct annotator *annotator,
							     const struct frame *frame)
{
	return annotator->by_frame[frame->id];
}

/* NULL if the recording does not describe it. */
const struct bpf_function *annotator__find(const struct annotator *annotator, u32 prog_id,
					   u32 index);

/* The main function of its program, or itself if that is unknown. */
const struct bpf_function *annotator__main_of(const struct annotator *annotator,
					      const struct bpf_function *function);

/* Whether @function is part of one of @progs, as for --prog. */
bool annotator__is_in(const struct annotator *annotator, const struct bpf_function *function,
		      const struct word_list *progs);

/*
 * Adds the functions that one of @names means: by their name, their symbol, or their program as
 * --prog selects it. Unsampled ones count only if none is sampled. @progs, unless it is empty,
 * narrows the choice. A program's functions stay together.
 */
int annotator__select(const struct annotator *annotator, const struct word_list *names,
		      const struct word_list *progs, function_list *selected);

/* "xdp", or "unknown". */
struct type_name bpf_function__type(const struct bpf_function *function);

static inline bool bpf_function__has_code(const struct bpf_function *function)
{
	return function->prog && prog__func(function->prog, function->index).code;
}

#endif
