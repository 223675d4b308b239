// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/prologue.h"
#include "analysis/bpf/billing.h"
#include "analysis/report/refine.h"
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/mem.h"
#include "cmd/report/report.h"
#include "output/common/pager.h"
#include "output/common/summary.h"
#include "tui/views.h"

#define DEFAULT_SORT "comm,dso,sym"
#define DEFAULT_BRANCH_SORT "comm,dso_from,symbol_from,symbol_to,cycles"
#define DEFAULT_PARENTS "^sys_|^do_page_fault"

static bool puts_callers_first(const struct report_opts *opts)
{
	return opts->order ? opts->order == ORDER_CALLER : opts->layout.children;
}

struct contents {
	bool has_samples, has_wanted_samples, has_chains, has_branches, has_only_tracepoints;
};

static struct contents find_contents(const struct profiles *profiles, struct report_style *style)
{
	struct contents contents = { .has_only_tracepoints = true };

	array__for_each(profile, &profiles->all) {
		const struct record_stats *stats = &(*profile)->recording.session.reader.stats;
		const struct event_list *events = &profile__env(*profile)->events;

		style->nr_lost += max(stats->lost_samples, stats->lost_records);
		style->nr_throttled += stats->throttles;
		style->nr_cut += profile__count_cut_chains(*profile);
		contents.has_wanted_samples |= (*profile)->stacks.nr > 0;
		contents.has_samples |= stats->by_type[PERF_RECORD_SAMPLE] > 0;
		contents.has_only_tracepoints &= event_list__has_only_tracepoints(events);
		array__for_each(event, &events->all) {
			contents.has_chains |= event__has(*event, PERF_SAMPLE_CALLCHAIN);
			contents.has_branches |= event__has(*event, PERF_SAMPLE_BRANCH_STACK);
		}
	}
	return contents;
}

/* In text, a key that a filter has left with one value is stated once, in @notes. */
static void elide(struct layout *layout, const char *key, const struct word_list *filter,
		  struct buf *notes)
{
	if (filter->words.nr != 1 || !layout__elide(layout, key))
		return;
	buf__textf(notes, "# %s: %s", key, filter->words.items[0]);
	buf__putc(notes, '\n');
}

static void print_text(const struct profiles *profiles, const struct hists *hists,
		       const char *notes, const struct report_opts *opts, struct buf *out)
{
	bool is_quiet = opts->style.is_quiet;

	for (size_t i = 0; opts->header && !is_quiet && i < profiles->all.nr; i++)
		summary__print_header(&profiles->all.items[i]->recording.session.reader,
				      opts->full_header, out);
	if (!opts->header && !is_quiet)
		buf__puts(out,
			  "# To display the perf.data header info, please use --header/--header-only options.\n#\n");

	if (!is_quiet)
		buf__printf(out, "%s#\n# Total Lost Samples: %llu\n#\n", notes,
			    opts->style.nr_lost);
	if (!is_quiet && opts->style.nr_cut)
		buf__printf(out,
			    "# Chains cut in a BPF prologue: %llu (they lack a caller; --sort +chain shows them)\n#\n",
			    opts->style.nr_cut);
	report__print_text(hists, &opts->style, out);
	if (opts->threads)
		thread_counts__print_text(&opts->thread_counts, opts->has_raw_counts, out);
}

static int print_report(const struct profiles *profiles, const struct hists *hists,
			const char *notes, const struct report_opts *opts)
{
	struct pager pager __autopager = pager__open();
	struct json csv = json__for(&pager.out);

	if (opts->format == FORMAT_JSON)
		report__print_json(hists, &opts->style, &pager.out);
	else if (opts->format == FORMAT_CSV && opts->threads)
		thread_counts__print_data(&opts->thread_counts, FORMAT_CSV, &csv);
	else if (opts->format == FORMAT_CSV)
		report__print_csv(hists, &opts->style, &pager.out);
	else
		print_text(profiles, hists, notes, opts, &pager.out);
	return command__finish_output(&pager.out);
}

/* An option that shapes the printed text implies --stdio. */
static bool wants_browser(const struct report_opts *opts)
{
	bool is_for_text = opts->header || opts->threads || opts->style.is_quiet ||
			   opts->style.separator || opts->style.graph == GRAPH_FLAT ||
			   opts->style.graph == GRAPH_FOLDED;

	return opts->tui || (!opts->stdio && opts->format == FORMAT_TEXT && !is_for_text &&
			     terminal__is_usable());
}

static int check_contents(const struct contents *contents, const struct profiles *profiles,
			  const struct report_opts *opts)
{
	if (opts->needs_chains && !contents->has_chains)
		return pr_fail(-EINVAL,
			       "the recording has no call chains; leave out -g, or record with it");
	if ((opts->parents.is_set || opts->profile.filter.ignored_callees.is_set) &&
	    !contents->has_chains)
		return pr_fail(-EINVAL,
			       "the recording has no call chains, and so no callers to match; record with -g");
	if ((opts->profile.details & (BY_BRANCH | BY_HISTORY)) && !contents->has_branches)
		return pr_fail(-EINVAL,
			       "the recording has no branches; leave out %s, or record with -b",
			       opts->branch_history ? "--branch-history" : "-b and its keys");
	if (profiles__verdict(profiles))
		return 0;

	if (!contents->has_samples)
		pr_warn("the recording has no samples; record for longer, or under a load");
	else if (!contents->has_wanted_samples)
		pr_warn("no sample passes the filters; a report without them shows what there is");
	if (opts->threads && !opts->thread_counts.threads.nr)
		pr_warn("the recording has no counts of threads; record with -s, which saves them as each child exits");
	return 0;
}

static int refine(struct hists *hists, struct report_opts *opts)
{
	const struct layout *layout = hists->opts.paths.layout;
	size_t nr_members = 0;
	int err;

	array__for_each(hist, &hists->all)
		nr_members = max(nr_members, hist->members.nr);
	if (opts->sorted_member >= max(nr_members, 1) && hists->opts.grouping != GROUP_NONE)
		return pr_fail(-EINVAL,
			       "no group has an event %u for --group-sort-idx; count from 0, and give --group if the events were recorded apart",
			       opts->sorted_member);

	err = hists__split_by_mode(hists);
	if (opts->excludes_other)
		hists__drop_unknown(hists, layout__key(layout, "parent"));
	if (opts->style.is_relative)
		hists__make_relative(hists);
	if (err || !opts->is_hierarchy)
		return err;

	hierarchy__init(&opts->hierarchy, layout);
	if (!opts->hierarchy.nr_levels)
		return pr_fail(-EINVAL, "--hierarchy has a level for each key; add one to --sort");
	opts->style.hierarchy = &opts->hierarchy;
	return hierarchy__add_sums(&opts->hierarchy, hists);
}

static int report_profiles(const struct profiles *profiles, struct report_opts *opts)
{
	const struct filter *filter = &opts->profile.filter;
	struct contents contents = find_contents(profiles, &opts->style);
	bool browses = contents.has_samples && wants_browser(opts);
	struct hists hists __cleanup(hists__deinit) = {};
	struct buf notes __autobuf = {}, trace_fields __autobuf = {};
	struct layout_opts layout_opts;
	struct layout layout;
	struct hists_opts hists_opts = {
		.paths = { &layout, filter, .call_key = opts->call_key },
		.grouping = opts->format == FORMAT_TEXT ? opts->grouping : GROUP_NONE,
		.callers_first = puts_callers_first(opts),
		.sorted_member = opts->sorted_member,
	};
	int err;

	contents.has_chains |= opts->branch_history;
	if (!contents.has_chains) {
		opts->layout.children = false;
		opts->style.graph = GRAPH_NONE;
	}
	if (contents.has_only_tracepoints && (opts->profile.details & BY_LONE_PAYLOAD))
		opts->layout.default_sort = "trace";
	hists_opts.paths.names_calls = opts->style.graph != GRAPH_NONE;

	err = opts->profile.details & BY_PAYLOAD ? trace_keys__list(profiles, &trace_fields) : 0;
	layout_opts = opts->layout;
	layout_opts.trace_fields = buf__string(&trace_fields);
	err = err ?: layout__init(&layout, &layout_opts);
	err = err ?: layout__check(&layout, profiles);
	err = err ?: check_contents(&contents, profiles, opts);
	err = err ?: hists__init(&hists, profiles, &hists_opts);
	if (!err && !browses && !opts->is_hierarchy && opts->format == FORMAT_TEXT) {
		elide(&layout, "comm", &filter->comms, &notes);
		elide(&layout, "dso", &filter->dsos, &notes);
		elide(&layout, "symbol", &filter->symbols, &notes);
	}
	err = err ?: notes.err ?: refine(&hists, opts);
	if (!err && browses)
		return browser__run(report_view__new(&hists, profiles, &opts->style), NULL);
	err = err ?: report__build_graphs(&hists, &opts->style);
	return err ?: print_report(profiles, &hists, buf__string(&notes), opts);
}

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
	opts->profile.keeps_outer_frames = puts_callers_first(opts) &&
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
static int settle(struct report_opts *opts)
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
		opts->order = puts_callers_first(opts) ? ORDER_CALLER : ORDER_CALLEE;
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
	opts->layout.keys.prefers_outer_parent = puts_callers_first(opts);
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

int report__run(struct report_opts *opts)
{
	struct profiles profiles __cleanup(profiles__deinit) = {};
	int err;

	if (opts->header_only || opts->stats || opts->dump || opts->tasks || opts->mmaps)
		return report__show_records(opts);

	err = settle(opts) ?: choose_details(opts);
	err = err ?: profiles__load(&profiles, &opts->profile);
	array__for_each(profile, &profiles.all) {
		err = err ?: symbol_pattern__try(&opts->parents, &(*profile)->recording.frames);
		err = err   ?:
			      thread_counts__add_up(&opts->thread_counts,
						    &profile__env(*profile)->events);
	}
	if (!err && opts->adapt)
		err = opts->adapt(opts, &profiles);
	err = err ?: report_profiles(&profiles, opts);
	err = err ?: profiles__verdict(&profiles);
	return err || opts->style.is_quiet ? err : profiles__tell_of_unnamed(&profiles);
}

static int run(char **argv)
{
	struct report_opts opts = report_opts__default();
	int err = command__parse(&report_command, argv, &opts);

	if (!err && opts.mem_mode)
		return mem_report__run(&opts);
	err = err ?: report__run(&opts);
	report_opts__deinit(&opts);
	return err;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show where a recording's samples fell, and how the code got there",
	.options = report_options,
	.refusals = report_refusals,
	.run = run,
};
