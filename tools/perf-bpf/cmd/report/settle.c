// SPDX-License-Identifier: GPL-2.0-only
/* What report's options mean for each other, and for what the profile must keep apart. */
#include "analysis/bpf/billing.h"
#include "analysis/annotate/source-file.h"
#include "base/log.h"
#include "cmd/report/report.h"
#include "tui/terminal.h"

#define DEFAULT_SORT "comm,dso,sym"
#define DEFAULT_BRANCH_SORT "comm,dso_from,symbol_from,symbol_to,cycles"
#define DEFAULT_PARENTS "^sys_|^do_page_fault"

/* A branch has no callers, and nothing else of its sample but the thread, CPU and time. */
static int choose_branches(struct report_opts *opts, struct layout *layout)
{
	const struct filter *filter = &opts->profile.filter;
	int err;

	opts->layout.default_sort = DEFAULT_BRANCH_SORT;
	opts->layout.children = false;
	opts->style.graph = GRAPH_NONE;
	opts->profile.details |= BY_BRANCH;
	err = layout__init(layout, &opts->layout) ?: layout__check(layout, &(struct profiles){});

	if (!err && (layout->details & BY_ADDRESS))
		return pr_fail(-EINVAL, "a branch has two addresses; sort by addr_from or addr_to");
	if (err || !(opts->needs_chains || filter->ignored_callees.is_set ||
		     ((opts->profile.details | layout->details) &
		      (BY_CHAIN | BY_ACCESS | BY_PAYLOAD | BY_ORIGIN))))
		return err;
	return pr_fail(-EINVAL,
		       "a branch has no call chain, data or cgroup; leave out -b and its keys, or what needs those");
}

/*
 * Asks for every detail that the report might need, since we do not know yet what the recording
 * has.
 */
static int choose_details(struct report_opts *opts)
{
	struct layout layout;
	int err = layout__init(&layout, &opts->layout);

	if (!err && (opts->branches || (layout.details & BY_BRANCH)))
		err = choose_branches(opts, &layout);
	if (!err && layout__key(&layout, "parent") && !opts->parents.is_set)
		err = symbol_pattern__set(&opts->parents, DEFAULT_PARENTS);
	if (!err && (layout.details & BY_PAYLOAD) &&
	    ((layout.details | opts->profile.details) & BY_ACCESS))
		err = layout__check(&layout, &(struct profiles){}) ?:
								     pr_fail(-EINVAL,
									     "a row is of a tracepoint or of a memory access; leave out the keys of one");

	/* JSON has call graphs only if -g was given. */
	if (opts->format == FORMAT_CSV || (opts->format == FORMAT_JSON && !opts->needs_chains))
		opts->style.graph = GRAPH_NONE;

	/* As in perf, a limit counts from the top of the graph. */
	opts->profile.keeps_outer_frames = report_opts__puts_callers_first(opts) &&
					   opts->profile.max_depth < DEFAULT_MAX_STACK;
	opts->profile.keeps_all_places = true;
	opts->profile.takes_late_comms = true;
	opts->style.time = opts->profile.filter.time;
	opts->profile.details |= layout.details;
	if ((layout.details & BY_ORIGIN) && (layout.details & BY_CHAIN))
		profile_opts__bill(&opts->profile);
	if (opts->layout.children || opts->style.graph != GRAPH_NONE)
		opts->profile.details |= BY_CHAIN | BY_IP;
	if (opts->profile.filter.ignored_callees.is_set)
		opts->profile.details |= BY_CHAIN;
	if (!opts->layout.sort && !opts->layout.fields && !(opts->profile.details & BY_BRANCH))
		opts->profile.details |= BY_LONE_PAYLOAD;
	return err;
}

/* Refuses options that do not go together, and passes on what one means for the others. */
static int reconcile(struct report_opts *opts)
{
	if (opts->tui &&
	    (opts->stdio || opts->threads || opts->format != FORMAT_TEXT || !terminal__is_usable()))
		return pr_fail(-EINVAL,
			       "--tui needs a terminal, and no --stdio, -T or --format; leave it out");
	if (opts->is_hierarchy && opts->layout.fields)
		return pr_fail(-EINVAL, "--hierarchy takes its columns from --sort; leave out -F");
	if (opts->threads && !only_input(&opts->profile))
		return -EINVAL;

	/* A caller's share would count again in every sum above it. As in perf, graphs stay as they were. */
	if (opts->is_hierarchy) {
		opts->order = report_opts__puts_callers_first(opts) ? ORDER_CALLER : ORDER_CALLEE;
		opts->layout.children = false;
	}
	if (opts->branch_history) {
		opts->profile.details |= BY_CHAIN | BY_HISTORY;
		opts->call_key = CALLS_BY_ADDRESS;
		opts->layout.sort = opts->layout.sort ?: "srcline,sym,dso";
	}
	opts->layout.default_sort = opts->layout.default_sort ?: DEFAULT_SORT;
	opts->layout.adds_parent = opts->parents.is_set || opts->excludes_other;
	opts->layout.keys.parents = &opts->parents;
	opts->layout.keys.prefers_outer_parent = report_opts__puts_callers_first(opts);
	opts->layout.keys.time_quantum = opts->profile.time_quantum;
	if (switches__are_set(&opts->profile.filter.switches))
		log__drop_repeats();
	if (opts->threads) {
		opts->profile.reading = (struct reader_opts){ .watch = thread_counts__watch,
							      .ctx = &opts->thread_counts };
		opts->style.thread_counts = &opts->thread_counts;
	}
	return source_dir__check(opts->style.source_dir);
}

int report_opts__settle(struct report_opts *opts)
{
	return reconcile(opts) ?: choose_details(opts);
}
