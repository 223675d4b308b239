// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/prologue.h"
#include "analysis/bpf/billing.h"
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/report.h"
#include "output/common/pager.h"
#include "output/common/summary.h"
#include "output/script/dump.h"
#include "tui/views.h"

#define DEFAULT_SORT "comm,dso,sym"

struct dumper {
	const struct session *session;
	struct buf *out;
};

static int dump_record(void *ctx, const struct raw_record *record, u64 offset)
{
	const struct dumper *dumper = ctx;
	const struct session *session = dumper->session;

	dump__record(&session->reader.input, &session->env.events, record, offset, dumper->out);
	return dumper->out->err ? command__finish_output(dumper->out) : 0;
}

static int summarize(struct session *session, const struct report_opts *opts)
{
	struct pager pager __autopager = pager__open();
	struct dumper dumper = { session, &pager.out };
	struct visitor visitor = { .reading = { .only_counts = true,
						.watch = opts->dump ? dump_record : NULL,
						.ctx = &dumper } };
	bool header_comes_late = session->reader.input.is_pipe;
	bool has_header = opts->header || opts->header_only;
	int err = 0;

	if (has_header && !header_comes_late)
		summary__print_header(&session->reader, opts->full_header, &pager.out);
	if (!opts->header_only || header_comes_late)
		err = session__run(session, &visitor);
	if (err)
		return err;

	if (has_header && header_comes_late)
		summary__print_header(&session->reader, opts->full_header, &pager.out);
	if (!opts->header_only)
		summary__print_stats(&session->reader, opts->format, &pager.out);
	return command__finish_output(&pager.out) ?: session__verdict(session);
}

/* The views that need no profile. */
static int report_records(const struct report_opts *opts)
{
	const char *path = only_input(&opts->profile);
	struct session session;
	int err;

	if (!path)
		return -EINVAL;
	err = session__open(&session, source__of_path(path), 1) ?: summarize(&session, opts);
	session__close(&session);
	return err;
}

static bool puts_callers_first(const struct report_opts *opts)
{
	return opts->order ? opts->order == ORDER_CALLER : opts->layout.children;
}

struct contents {
	bool has_samples, has_wanted_samples, has_chains, has_only_tracepoints;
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
		array__for_each(event, &events->all)
			contents.has_chains |= event__has(*event, PERF_SAMPLE_CALLCHAIN);
	}
	return contents;
}

static void elide(struct layout *layout, const char *key, const struct word_list *filter,
		  const struct report_opts *opts, struct buf *out)
{
	if (filter->words.nr != 1 || !layout__elide(layout, key) || opts->style.is_quiet)
		return;
	buf__textf(out, "# %s: %s", key, filter->words.items[0]);
	buf__putc(out, '\n');
}

static void print_text(const struct profiles *profiles, const struct hists *hists,
		       struct layout *layout, const struct report_opts *opts, struct buf *out)
{
	const struct filter *filter = &opts->profile.filter;
	bool is_quiet = opts->style.is_quiet;

	for (size_t i = 0; opts->header && !is_quiet && i < profiles->all.nr; i++)
		summary__print_header(&profiles->all.items[i]->recording.session.reader,
				      opts->full_header, out);
	if (!opts->header && !is_quiet)
		buf__puts(out,
			  "# To display the perf.data header info, please use --header/--header-only options.\n#\n");

	elide(layout, "comm", &filter->comms, opts, out);
	elide(layout, "dso", &filter->dsos, opts, out);
	elide(layout, "symbol", &filter->symbols, opts, out);
	if (!is_quiet)
		buf__printf(out, "#\n# Total Lost Samples: %llu\n#\n", opts->style.nr_lost);
	if (!is_quiet && opts->style.nr_cut)
		buf__printf(out,
			    "# Chains cut in a BPF prologue: %llu (they lack a caller; --sort +chain shows them)\n#\n",
			    opts->style.nr_cut);
	report__print_text(hists, &opts->style, out);
}

static int print_report(const struct profiles *profiles, const struct hists *hists,
			struct layout *layout, const struct report_opts *opts)
{
	struct pager pager __autopager = pager__open();

	if (opts->format == FORMAT_JSON)
		report__print_json(hists, &opts->style, &pager.out);
	else if (opts->format == FORMAT_CSV)
		report__print_csv(hists, &opts->style, &pager.out);
	else
		print_text(profiles, hists, layout, opts, &pager.out);
	return command__finish_output(&pager.out);
}

/* An option that shapes the printed text implies --stdio. */
static bool wants_browser(const struct report_opts *opts)
{
	bool is_for_text = opts->header || opts->style.is_quiet || opts->style.separator ||
			   opts->style.graph == GRAPH_FLAT || opts->style.graph == GRAPH_FOLDED;

	return opts->tui || (!opts->stdio && opts->format == FORMAT_TEXT && !is_for_text &&
			     terminal__is_usable());
}

static int report_profiles(const struct profiles *profiles, struct report_opts *opts)
{
	struct contents contents = find_contents(profiles, &opts->style);
	struct hists hists __cleanup(hists__deinit) = {};
	struct layout layout;
	struct hists_opts hists_opts = {
		.paths = { &layout, &opts->profile.filter, .call_key = opts->call_key },
		.grouping = opts->format == FORMAT_TEXT ? opts->grouping : GROUP_NONE,
		.callers_first = puts_callers_first(opts),
	};
	int err;

	if (opts->needs_chains && !contents.has_chains)
		return pr_fail(-EINVAL,
			       "the recording has no call chains; leave out -g, or record with it");
	if (!contents.has_samples && !profiles__verdict(profiles))
		pr_warn("the recording has no samples; record for longer, or under a load");
	if (contents.has_samples && !contents.has_wanted_samples && !profiles__verdict(profiles))
		pr_warn("no sample passes the filters; a report without them shows what there is");

	if (!contents.has_chains) {
		opts->layout.children = false;
		opts->style.graph = GRAPH_NONE;
	}
	if (contents.has_only_tracepoints && (opts->profile.details & BY_LONE_PAYLOAD))
		opts->layout.default_sort = "trace";
	hists_opts.paths.names_calls = opts->style.graph != GRAPH_NONE;

	err = layout__init(&layout, &opts->layout);
	err = err ?: hists__init(&hists, profiles, &hists_opts);
	if (!err && contents.has_samples && wants_browser(opts))
		return browser__run(report_view__new(&hists, profiles, &opts->style), NULL);
	err = err ?: report__build_graphs(&hists, &opts->style);
	return err ?: print_report(profiles, &hists, &layout, opts);
}

/*
 * Asks for every detail that the report might need, since we do not know yet what the recording
 * has.
 */
static int choose_details(struct report_opts *opts)
{
	struct layout layout;
	int err = layout__init(&layout, &opts->layout);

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
	if (!opts->layout.sort && !opts->layout.fields)
		opts->profile.details |= BY_LONE_PAYLOAD;
	return err;
}

int report__run(struct report_opts *opts)
{
	struct profiles profiles __cleanup(profiles__deinit) = {};
	int err;

	if (opts->header_only || opts->stats || opts->dump)
		return report_records(opts);

	if (opts->tui && (opts->stdio || opts->format != FORMAT_TEXT || !terminal__is_usable()))
		return pr_fail(-EINVAL,
			       "--tui needs a terminal, and no --stdio or --format; leave it out");

	opts->layout.default_sort = opts->layout.default_sort ?: DEFAULT_SORT;
	err = source_dir__check(opts->style.source_dir);
	err = err ?: choose_details(opts);
	err = err ?: profiles__load(&profiles, &opts->profile);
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

	err = err ?: report__run(&opts);
	profile_opts__deinit(&opts.profile);
	return err;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show where a recording's samples fell, and how the code got there",
	.options = report_options,
	.run = run,
};
