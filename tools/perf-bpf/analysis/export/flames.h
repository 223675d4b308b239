/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tree that a flame graph draws: stacks merged by the names of their frames, outermost first.
 * Call flames__add() for each profile, then flames__finish(), and walk the nodes from the root.
 */
#ifndef PERF_BPF_ANALYSIS_EXPORT_FLAMES_H
#define PERF_BPF_ANALYSIS_EXPORT_FLAMES_H

#include "analysis/bpf/billing.h"
#include "analysis/bpf/charge.h"
#include "analysis/profile/event-choice.h"

enum flame_kind {
	FLAME_ROOT,
	FLAME_COMM,
	FLAME_USER,
	FLAME_KERNEL,
	FLAME_BPF,
	FLAME_LINE,
};

struct flame_name {
	enum flame_kind kind;
	u32 id; /* dense, and in the order of the texts once the tree is finished */
	u32 len;
	u32 label_at; /* a frame has little room, and shows the text less its tag or file */
	char text[]; /* disarmed; only the text of a source line can have semicolons */
};

/* A diff has a weight for each of its two recordings. Other graphs use only the first. */
enum flame_side {
	SIDE_SHOWN,
	SIDE_BEFORE,
	NR_SIDES
};

/* Nodes refer to each other by index. The root's is 0, which therefore also means none. */
struct flame_node {
	const struct flame_name *name;
	u32 parent, first_child, next_sibling;
	u16 depth;
	u64 self; /* on SIDE_SHOWN */
	u64 total[NR_SIDES];
};

/* When zeroed, it gives the stacks that stackcollapse-perf.pl makes of perf script. */
struct flame_opts {
	bool is_bpf_only;
	bool has_lines;
	bool is_drawn; /* lines have their text, and frames of different kinds stay apart */
	bool is_portable; /* no tags or line numbers, which change with every edit */
	bool is_by_period;
	bool keeps_ends;
};

/* The node at which a stack ends. */
struct flame_end {
	const struct stack *stack;
	u32 node;
};

/* With @opts set and the rest zeroed, it is empty. Only @ends points into a profile. */
struct flames {
	struct flame_opts opts;
	ARRAY(struct flame_node) nodes; /* a parent comes before its children */
	ARRAY(struct flame_name *) names;
	ARRAY(struct flame_end) ends; /* with keeps_ends */

	struct hash_index node_index, name_index;
	struct arena arena;
};

void flames__deinit(struct flames *flames);

/* The profile should have BY_CHAIN and BY_COMM. These return 0 or -ENOMEM. */
int flames__add(struct flames *flames, const struct event_choice *chosen, enum flame_side side);

/* The frame that stands over programs whose cost comes from run statistics. */
#define UNSAMPLED_FRAME "[run statistics]"

/* Those programs of one recording, with the samples that they would have had. */
struct unsampled_progs {
	ARRAY(struct unsampled_prog {
		const char *symbol;
		struct cost cost;
	}) all;
	struct arena arena;
};

/* It finds none if a filter has left samples out, since run statistics cannot be filtered. */
int unsampled_progs__init(struct unsampled_progs *progs, const struct event_choice *chosen,
			  const struct word_list *selectors);
void unsampled_progs__deinit(struct unsampled_progs *progs);

int flames__add_unsampled(struct flames *flames, const struct unsampled_progs *progs);

/* Sums the totals, and links each node's children in the order of their names. */
int flames__finish(struct flames *flames);

static inline const char *flame_name__label(const struct flame_name *name)
{
	return name->text + name->label_at;
}

static inline u64 flame_opts__weigh(const struct flame_opts *opts, struct cost cost)
{
	return opts->is_by_period ? cost.period : cost.samples;
}

/* The frames of a stack that are shown: the sampled one if @has_sampled, then @first up to @end. */
struct stack_cut {
	u16 first, end;
	bool has_sampled;
};

static inline bool stack_cut__is_empty(struct stack_cut cut)
{
	return !cut.has_sampled && cut.first >= cut.end;
}

/* As perf script shows a stack: the recorded chain, which may not begin at the sampled address. */
static inline struct stack_cut stack_cut__of_chain(const struct stack *stack)
{
	return (struct stack_cut){ 1, stack->key.depth,
				   !stack->key.chain_start || stack->key.depth == 1 };
}

/* From the sampled address out to the last program or hook that pays for it. Empty if none does. */
struct stack_cut stack_cut__of_progs(struct charger *charger, const struct stack *stack);

/* Between the flames*.c files. Ids of names, outermost first. */
typedef ARRAY(u32) name_ids;

int flames__add_root(struct flames *flames);
int flames__name_text(struct flames *flames, const char *text, enum flame_kind kind, u32 *id);
int flames__name_comm(struct flames *flames, const char *comm, u32 *id);
int flames__name_frame(struct flames *flames, struct profile *profile, const struct frame *frame,
		       bool is_java, name_ids *ids);

#endif
