// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/prologue.h"
#include "analysis/report/refine.h"
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/mem.h"
#include "cmd/report/report.h"
#include "output/common/pager.h"
#include "output/common/summary.h"
#include "tui/views.h"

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
	if (opts->sorted_member >= max(nr_members, 1))
		return pr_fail(-EINVAL,
			       "no group has an event %u for --group-sort-idx; count from 0, and give --group if the events were recorded apart; only text has groups",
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
		.callers_first = report_opts__puts_callers_first(opts),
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

int report__run(struct report_opts *opts)
{
	struct profiles profiles __cleanup(profiles__deinit) = {};
	int err;

	if (opts->header_only || opts->stats || opts->dump || opts->tasks || opts->mmaps)
		return report__show_records(opts);

	err = report_opts__settle(opts);
	err = err ?: profiles__load(&profiles, &opts->profile);
	array__for_each(profile, &profiles.all) {
		err = err ?: profile__count_cut_chains(*profile, &opts->style.nr_cut);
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
