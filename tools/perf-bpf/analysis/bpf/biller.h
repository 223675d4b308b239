/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of billing share. Not for use elsewhere. */
#ifndef PERF_BPF_ANALYSIS_BPF_BILLER_H
#define PERF_BPF_ANALYSIS_BPF_BILLER_H

#include "analysis/bpf/billing.h"
#include "analysis/bpf/charge.h"

/* Samples by whether they were in a softirq, of those whose chain tells. */
struct context_count {
	u64 all, in_softirq;
};

/* A program that may own hooks. */
struct hook_owner {
	struct billed_prog billed;
	const struct prog_facts *facts; /* or NULL */
	u32 type; /* 0 if unknown */
	u32 kinds; /* a bit for each enum hook_kind that it may be on */
	bool is_vague; /* the recording does not say where, or not exactly */
	bool is_placed; /* it has been matched with a site by name or address */
	bool is_emulated; /* all its uprobes are known to need no single step */
	bool is_invisible; /* the event cannot sample its hook */
	bool runs_in_softirq; /* as a rule, going by its hook */

	u64 samples; /* under it */
	double weight; /* its runs, or what stands in for them; 0 if it did not run */
	struct context_count contexts;
};

/* One of those who share a stack. */
struct claim {
	struct hook_owner *owner; /* NULL for a part that is not BPF's */
	double weight;
	double owed; /* samples that rounding has kept from it so far */
};

typedef ARRAY(struct claim) claim_list;

/* A hook as the stacks show it: a kind, with a name or a user address. */
struct hook_site {
	struct hook_frames frames; /* of all its stacks together */
	struct code_addr user; /* for a uprobe; its addr is 0 if unknown */
	bool has_trap, has_step;

	ARRAY(struct hook_owner *) seen; /* programs that were sampled under it */
	claim_list claims;
	bool is_estimate;
};

/* The threads of one name in one cgroup. */
struct billed_process {
	struct billed_prog *filter; /* its seccomp filter, once that has been seen */
	struct span filter_code; /* the addresses that were sampled in that */
	bool has_other_tracer;
	bool has_traced_calls; /* some of its system calls had a tracepoint of their own */
	claim_list steps; /* who shares its single steps */
};

/* What one program did in one process. */
struct usage {
	u64 samples;
	bool has_stepped;
	struct context_count contexts;
	double owed; /* samples that rounding has kept from the softirq so far */
};

struct biller {
	struct profile *profile;
	struct charger charger;
	struct hook_reader reader;
	struct arena arena;

	ARRAY(struct hook_owner *) owners;
	ARRAY(struct hook_site *) sites;
	ARRAY(struct billed_process *) processes;
	stack_list stacks; /* the few of the profile's that can have a bill or a program */
	bool has_uprobes;
	struct hook_site *slow_path; /* of system calls */
	struct hash_index owner_index, site_index, process_index, usage_index, filter_index;
	struct hash_index
		returns; /* the struct hook_frames of the hook that returns to each address */
};

static inline u64 process_hash(const struct stack *stack)
{
	return hash_mix(hash_pointer(stack->origin->process), stack->origin->cgroup);
}

static inline const struct frame *leaf_of(const struct biller *biller, const struct stack *stack)
{
	return profile__frame(biller->profile, stack->frames[0]);
}

/* Whether the kernel's part of the chain ends at frame @index, as it does after JIT code with ORC. */
static inline bool ends_at(const struct biller *biller, const struct stack *stack, u32 index)
{
	return index + 1 >= stack->key.depth ||
	       profile__frame(biller->profile, stack->frames[index + 1])->cpumode !=
		       PERF_RECORD_MISC_KERNEL;
}

/* Whether the sample is in the test that every system call passes, of whether it is traced. */
static inline bool is_at_syscall_check(const struct hook_frames *frames)
{
	return (frames->kind == HOOK_SYSCALL_ENTER || frames->kind == HOOK_SYSCALL_EXIT) &&
	       frames->end == 1 && !frames->is_bpf;
}

static inline void count_context(struct context_count *count, const struct stack *stack)
{
	count->all += stack->cost.samples;
	count->in_softirq += stack->origin->irq_context == IN_SOFTIRQ ? stack->cost.samples : 0;
}

/* billing-evidence.c. Those that add what they do not find return NULL when out of memory. */
struct billed_process *biller__process(struct biller *biller, const struct stack *stack);
struct usage *biller__usage(struct biller *biller, const struct stack *stack,
			    const struct hook_owner *owner);
struct usage *biller__find_usage(const struct biller *biller, const struct stack *stack,
				 const struct hook_owner *owner);
int biller__set_bill(struct biller *biller, struct stack *stack, struct bill bill);
int biller__outline(struct biller *biller, struct stack *stack);
int biller__note_progs(struct biller *biller, struct stack *stack);

/* hook-owners.c. The first returns NULL when out of memory. */
struct hook_owner *biller__owner_of(struct biller *biller, const struct frame *frame);
int biller__add_known_owners(struct biller *biller);
void biller__weigh_owners(struct biller *biller);

/* hook-sites.c. Sets @site to the one for @frames, or to NULL if it has none and not @may_add. */
int biller__site(struct biller *biller, const struct hook_frames *frames, const struct stack *stack,
		 bool may_add, struct hook_site **site);

/* Fills in the claims of every site. */
int biller__match_sites(struct biller *biller);

#endif
