// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/top/symbols.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "analysis/report/refine.h"
#include "base/log.h"
#include "symbol/kept-objects.h"
#include "tui/views.h"

#define DEFAULT_SORT "dso,sym"

/* Of the screen that printed tables are made for, when they go to none. */
#define DEFAULT_HEIGHT 25
#define DEFAULT_WIDTH 80

#define OTHER_LINES 6 /* than rows, in a printed table */
#define CLEAR_SCREEN "\033[H\033[2J"

/* What is shown until the next interval ends. */
struct live_report {
	struct profiles profiles;
	struct hists hists;
};

struct symbol_top {
	struct top_symbols_opts *opts;
	const struct window_opts *window_opts;
	struct window *window;
	struct layout layout;
	struct live_report *latest;
	bool is_paused;
};

static void live_report__delete(struct live_report *report)
{
	if (!report)
		return;
	hists__deinit(&report->hists);
	profiles__deinit(&report->profiles);
	free(report);
}

static bool puts_callers_first(const struct report_opts *opts)
{
	return opts->order ? opts->order == ORDER_CALLER : opts->layout.children;
}

static int make_rows(struct symbol_top *top, struct live_report *report, u32 nr_rows)
{
	struct report_opts *opts = &top->opts->report;
	const struct hists_opts hists_opts = {
		.paths = { &top->layout, &opts->profile.filter, opts->style.graph != GRAPH_NONE,
			   opts->call_key },
		.grouping = opts->format == FORMAT_TEXT ? GROUP_AS_RECORDED : GROUP_NONE,
		.callers_first = puts_callers_first(opts),
		.sorted_member = opts->sorted_member,
	};
	int err = layout__check(&top->layout, &report->profiles);

	err = err ?: hists__init(&report->hists, &report->profiles, &hists_opts);
	err = err ?: hists__split_by_mode(&report->hists);
	if (!err && opts->style.is_relative)
		hists__make_relative(&report->hists);
	if (!err && opts->is_hierarchy)
		err = hierarchy__add_sums(&opts->hierarchy, &report->hists);

	array__for_each(hist, &report->hists.all)
		hist->rows.nr = min(hist->rows.nr, nr_rows ?: U32_MAX);
	return err;
}

/* As with the table of programs, it reads a small recording. Delete @result even if this fails. */
static int load(struct symbol_top *top, u32 nr_rows, struct live_report **result)
{
	struct live_report *report = *result = calloc(1, sizeof(*report));
	struct profile_opts *opts = &top->opts->report.profile;
	bool forgets = top->opts->forgets;
	const char *name = forgets ? "the last interval" : "the last intervals";
	struct buf bytes __autobuf = {};
	int err;

	if (!report || array__reserve(&report->profiles.all, 1))
		return -ENOMEM;

	opts->recording.symbols.kernel_table = window__kernel_table(top->window);
	err = window__excerpt(top->window, &(struct excerpt){ .is_whole = !forgets }, &bytes);
	err = err   ?:
		      profile__load(report->profiles.all.items, source__of_memory(&bytes, name),
				    opts);
	report->profiles.all.nr = !err;
	kept_objects__drop_unused(opts->recording.symbols.kept_objects);
	return err ?: make_rows(top, report, nr_rows);
}

static void print_ids(const char *label, const struct id_list *list, struct buf *out)
{
	array__for_each(id, &list->ids)
		buf__printf(out, "%s%u", id == list->ids.items ? label : ",", *id);
}

static void print_target(const struct target_opts *target, struct buf *out)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);

	print_ids("target_pid: ", &target->pids, out);
	print_ids(target->pids.ids.nr ? ", target_tid: " : "target_tid: ", &target->tids, out);
	if (target->user)
		buf__textf(out, "uid: %s", target->user);
	if (!target_opts__has_tasks(target))
		buf__puts(out, "all");

	print_ids(target->cpus.ids.nr > 1 ? ", CPUs: " : ", CPU: ", &target->cpus, out);
	if (!target->cpus.ids.nr && !target->pids.ids.nr && !target->tids.ids.nr)
		buf__printf(out, ", %ld CPU%s", nr_cpus, nr_cpus > 1 ? "s" : "");
}

/* perf's, whose "drop" counts the samples that its reader was too slow for. Ours drops none. */
static void print_heading(const struct symbol_top *top, const struct hist *hist, int width,
			  struct buf *out)
{
	struct sample_counts counts = window__counts(top->window);
	const struct event *event = hist->members.items[0].event;

	buf__printf(out,
		    "   PerfTop:%8.0f irqs/sec  kernel:%4.1f%%  exact: %4.1f%% lost: %llu/%llu drop: 0/0 [",
		    (double)counts.all * NSEC_PER_SEC / (double)max(counts.nsec, 1),
		    percent_of(counts.in_kernel, counts.all), percent_of(counts.exact, counts.all),
		    counts.lost, window__nr_lost(top->window));
	buf__textf(out, "%llu%s %s],  (", (u64)event->attr.sample_period,
		   event->attr.freq ? "Hz" : "", event->name);
	print_target(&top->window_opts->engine.target, out);
	buf__puts(out, ")\n");
	buf__fill(out, '-', width - 1);
	buf__puts(out, "\n\n");
}

static void print_text(const struct symbol_top *top, const struct hists *hists, int width,
		       struct buf *out)
{
	struct report_style style = top->opts->report.style;
	struct hists one = *hists;

	style.is_quiet = true;
	one.all.nr = 1;
	for (size_t i = 0; i < hists->all.nr; i++, one.all.items++) {
		print_heading(top, one.all.items, width, out);
		report__print_text(&one, &style, out);
	}
}

static int print_table(struct symbol_top *top)
{
	struct report_opts *opts = &top->opts->report;
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);
	struct live_report *report = NULL;
	u32 nr_rows = top->opts->nr_rows;
	struct winsize size = {};
	bool has_screen = !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row;
	int err;

	if (!has_screen)
		size = (struct winsize){ DEFAULT_HEIGHT, DEFAULT_WIDTH };
	if (!nr_rows && opts->format == FORMAT_TEXT)
		nr_rows = max(size.ws_row - OTHER_LINES, 1);

	opts->style.nr_lost = window__nr_lost(top->window);
	err = load(top, nr_rows, &report) ?: report__build_graphs(&report->hists, &opts->style);
	if (!err && opts->format == FORMAT_JSON) {
		report__print_json(&report->hists, &opts->style, &out);
	} else if (!err) {
		buf__puts(&out, has_screen && !top->opts->nr_tables ? CLEAR_SCREEN : "");
		print_text(top, &report->hists, size.ws_col, &out);
	}
	live_report__delete(report);
	return err ?: command__finish_output(&out);
}

static int wait_for_interval(struct symbol_top *top)
{
	struct pollfd window = { window__fd(top->window), POLLIN };
	int result = 0;

	while (!result) {
		poll(&window, 1, -1);
		result = window__serve(top->window, false);
	}
	return min(result, 0);
}

/* There is nothing to clean up, so signals keep their default action. */
static int print_tables(struct symbol_top *top)
{
	u32 nr_printed = 0;
	int err;

	do
		err = wait_for_interval(top) ?: print_table(top);
	while (!err && ++nr_printed != top->opts->nr_tables &&
	       !window__target_has_ended(top->window));
	return err;
}

/* The rows stay as they are while anything that the user has opened points into them. */
static int refresh(struct symbol_top *top, struct browser *browser)
{
	struct view *view = browser->views.items[0];
	struct live_report *report = NULL, *old = top->latest;
	int err;

	if (browser->views.nr > 1 || report_view__is_held(view))
		return 0;
	top->opts->report.style.nr_lost = window__nr_lost(top->window);
	err = load(top, top->opts->nr_rows, &report);
	if (!err) {
		report_view__replace(view, &report->hists, &report->profiles);
		top->latest = report;
	}
	live_report__delete(err ? report : old);
	return err ?: 1;
}

static int serve(struct browser *browser)
{
	struct symbol_top *top = browser->feed->ctx;
	int result = window__serve(top->window, false);

	if (result <= 0 || top->is_paused)
		return min(result, 0);
	result = refresh(top, browser);
	if (result <= 0 || !window__target_has_ended(top->window))
		return result;

	top->is_paused = true;
	return browser__say(browser, "All that was being sampled has ended.") ?: 1;
}

static int pause_or_resume(struct browser *browser, struct view *view __unused_arg)
{
	struct symbol_top *top = browser->feed->ctx;

	top->is_paused = !top->is_paused;
	return 0;
}

static int toggle_forgetting(struct browser *browser, struct view *view __unused_arg)
{
	struct symbol_top *top = browser->feed->ctx;

	top->opts->forgets = !top->opts->forgets;
	if (top->opts->forgets)
		return browser__say(browser, "Each table will be of one interval.");
	return browser__say(browser, "Each table will be of the last %d intervals.",
			    WINDOW_INTERVALS);
}

static const struct action actions[] = {
	{ "f", "pause", "pause, or go on", pause_or_resume },
	{ "z", NULL, "show only the last interval, or all again", toggle_forgetting },
	{},
};

static int browse(struct symbol_top *top)
{
	struct feed feed = { window__fd(top->window), serve, actions, top };
	struct view *view;
	int err = wait_for_interval(top) ?: load(top, top->opts->nr_rows, &top->latest);

	if (err)
		return err;
	view = report_view__new(&top->latest->hists, &top->latest->profiles,
				&top->opts->report.style);
	if (view)
		report_view__make_live(view, &top->is_paused);
	return browser__run(view, &feed);
}

static int choose_layout(struct report_opts *opts, bool shows_chains, struct layout *layout)
{
	int err;

	if (opts->is_hierarchy && opts->layout.fields)
		return pr_fail(-EINVAL,
			       "--hierarchy takes its columns from --sort; leave out --fields");
	if (opts->profile.filter.ignored_callees.is_set && !shows_chains)
		return pr_fail(-EINVAL, "--ignore-callees needs call chains; give -g");
	if (!shows_chains)
		opts->style.graph = GRAPH_NONE;
	opts->layout.children &= shows_chains && !opts->is_hierarchy;
	opts->layout.default_sort = DEFAULT_SORT;
	opts->layout.keys.time_quantum = opts->profile.time_quantum;

	err = layout__init(layout, &opts->layout);
	if (err)
		return err;
	if ((layout->details & (BY_BRANCH | BY_ACCESS)) || layout__key(layout, "parent") ||
	    ((layout->details & BY_ORIGIN) && (layout->details & BY_CHAIN)))
		return pr_fail(-EINVAL,
			       "top has no keys of branches, memory, parents or bills; use record and report for those");
	if (!opts->is_hierarchy)
		return 0;

	hierarchy__init(&opts->hierarchy, layout);
	opts->style.hierarchy = &opts->hierarchy;
	return opts->hierarchy.nr_levels ?
		       0 :
		       pr_fail(-EINVAL, "--hierarchy has a level for each key; add one to --sort");
}

static void configure_reading(struct report_opts *opts, const struct layout *layout)
{
	struct profile_opts *profile = &opts->profile;

	profile->details = layout->details;
	if (layout->children || opts->style.graph != GRAPH_NONE ||
	    profile->filter.ignored_callees.is_set)
		profile->details |= BY_CHAIN | BY_IP;
	profile->keeps_all_places = profile->takes_late_comms = profile->is_quiet = true;
	profile->recording.jobs = 1;
	profile->recording.symbols.no_downloads = true;
}

/* It takes only what the table needs. Run statistics would slow the programs for nothing. */
static void configure_sampling(struct window_opts *window, const struct profile_opts *profile)
{
	struct sampling_opts *sampling = &window->engine.sampling;

	window->follows_tasks = window->engine.no_inventory = true;
	window->engine.inventory.run_stats = RUN_STATS_OFF;
	if (!sampling->call_graph.mode && !(profile->details & BY_CHAIN) &&
	    !profile->filter.progs.words.nr)
		sampling->call_graph.mode = CALL_GRAPH_NONE;
	sampling->sample_type |= (profile->details & BY_ORIGIN ? PERF_SAMPLE_CGROUP : 0) |
				 (profile->details & BY_CPU ? PERF_SAMPLE_CPU : 0);
}

int top_symbols__run(struct top_symbols_opts *opts, struct window_opts *window)
{
	struct symbolizer_opts *symbols = &opts->report.profile.recording.symbols;
	struct symbol_top top = { opts, window };
	int result;

	if (opts->report.format == FORMAT_CSV)
		return pr_fail(-EINVAL,
			       "tables of symbols do not join into one CSV; give --format json");

	/* Each table would give the same warnings. */
	log__drop_repeats();
	result = choose_layout(&opts->report,
			       window->engine.sampling.call_graph.mode > CALL_GRAPH_NONE,
			       &top.layout);
	if (result)
		return result;
	configure_reading(&opts->report, &top.layout);
	configure_sampling(window, &opts->report.profile);

	result = window__open(&top.window, window);
	if (!result) {
		symbols->kept_objects = kept_objects__new(window__env(top.window), symbols);
		result = !symbols->kept_objects ? -ENOMEM :
			 opts->prints		? print_tables(&top) :
						  browse(&top);
	}
	live_report__delete(top.latest);
	kept_objects__delete(symbols->kept_objects);
	window__delete(top.window);
	return result;
}
