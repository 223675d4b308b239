// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/diff/symbols.h"

#include "analysis/bpf/billing.h"
#include "base/log.h"
#include "cmd/report/report.h"
#include "output/common/pager.h"

#define DEFAULT_SORT "dso,sym"

static const char *const method_names[] = {
	[METHOD_DELTA_ABS] = "delta-abs",
	[METHOD_DELTA] = "delta",
	[METHOD_RATIO] = "ratio",
};

bool diff_method__is_named(const char *text)
{
	enum diff_method method;

	return !option__choose(&method, text, method_names, ARRAY_SIZE(method_names)) ||
	       starts_with(text, "wdiff") || streq(text, "cycles");
}

static bool parse_weight(const char *text, char last, s64 *weight)
{
	char *end;

	errno = 0;
	*weight = strtoll(text, &end, 10);
	return !errno && *weight && *end == last;
}

int option__method(void *field, const char *arg)
{
	struct diff_symbols_opts *opts = field;

	opts->has_method = true;
	if (streq(arg, "cycles"))
		return pr_fail(-EINVAL,
			       "diff does not support -c cycles: it needs the cycles between branches; use delta, ratio or wdiff");
	if (!starts_with(arg, "wdiff"))
		return option__choose(&opts->diff.method, arg, method_names,
				      ARRAY_SIZE(method_names));

	opts->diff.method = METHOD_WDIFF;
	if (!starts_with(arg, "wdiff:") ||
	    !parse_weight(arg + strlen("wdiff:"), ',', &opts->diff.baseline_weight) ||
	    !parse_weight(strchr(arg, ',') + 1, '\0', &opts->diff.weight))
		return pr_fail(-EINVAL, "'%s' needs two weights other than 0, such as wdiff:1,2",
			       arg);
	return 0;
}

static int option__order(void *field, const char *arg)
{
	struct diff_symbols_opts *opts = field;

	opts->has_order = true;
	return option__u32(&opts->diff.order, arg);
}

static int option__percentage(void *field, const char *arg)
{
	struct diff_symbols_opts *opts = field;

	opts->has_percentage = true;
	opts->diff.is_relative = streq(arg, "relative");
	return opts->diff.is_relative || streq(arg, "absolute") ? 0 : -EINVAL;
}

#define OPTIONS_TYPE struct diff_symbols_opts
const struct option_spec diff_symbols_options[] = {
	{ 0, "compute", "METHOD", "for symbols: delta-abs (default), delta, ratio or wdiff:W1,W2",
	  option__method },
	OPT_VALUE('s', "sort", "KEYS", sort, "what makes a row of symbols (default: dso,sym)"),
	{ 0, "order", "N", "sort by the change in this recording (default: 1); 0 is the baseline",
	  option__order },
	OPT_FLAG('b', "baseline-only", diff.baseline_only,
		 "only symbols of the baseline that have a match"),
	OPT_FLAG('p', "period", style.shows_periods, "add columns of periods"),
	OPT_FLAG('F', "formula", style.shows_formulas, "show how each change is computed"),
	{ 0, "percentage", "OF", "absolute (default), or relative to what the filters keep",
	  option__percentage },
	OPT_CUSTOM('t', "field-separator", "TEXT", style.separator, option__separator,
		   "between columns; it cannot be a dot"),
	OPT_FLAG('q', "quiet", style.is_quiet, "print only the rows of symbols, and errors"),
	OPT_END(),
};

static const char *text_flag(const struct symbol_diff_style *style)
{
	return style->shows_periods  ? "-p" :
	       style->shows_formulas ? "-F" :
	       style->separator	     ? "-t" :
	       style->is_quiet	     ? "-q" :
				       NULL;
}

const char *diff_symbols_opts__flag(const struct diff_symbols_opts *opts)
{
	return opts->has_method		? "--compute" :
	       opts->sort		? "-s" :
	       opts->has_order		? "--order" :
	       opts->diff.baseline_only ? "-b" :
	       opts->has_percentage	? "--percentage" :
					  text_flag(&opts->style);
}

/* As in perf, --time may have a range for each recording, with colons between. */
static int load(struct profiles *profiles, struct profile_opts *opts)
{
	const char *times = opts->filter.time;
	char *copy __autofree = strdup(times ?: ""), *rest = copy;
	size_t nr = opts->inputs.words.nr, nr_times = 1;
	int err;

	if (!copy)
		return -ENOMEM;
	for (const char *at = copy; *at; at++)
		nr_times += *at == ':';
	if (nr_times == 1)
		return profiles__load(profiles, opts);
	if (nr_times != nr)
		return pr_fail(-EINVAL,
			       "--time has %zu ranges for %zu recordings; give one for each, or one for all",
			       nr_times, nr);

	err = array__reserve(&profiles->all, nr);
	for (size_t i = 0; !err && i < nr; i++) {
		opts->filter.time = strsep(&rest, ":");
		err = profile__load(&profiles->all.items[i],
				    source__of_path(opts->inputs.words.items[i]), opts);
		profiles->all.nr += !err;
	}
	opts->filter.time = times;
	return err;
}

static int choose_layout(struct layout *layout, const char *sort, struct profile_opts *profile)
{
	const struct filter *filter = &profile->filter;
	int err = layout__init(layout, &(struct layout_opts){ sort, .default_sort = DEFAULT_SORT });

	if (err)
		return err;
	if ((layout->details & (BY_BRANCH | BY_TIME)) || layout__key(layout, "parent") ||
	    ((layout->details & BY_PAYLOAD) && (layout->details & BY_ACCESS)))
		return pr_fail(-EINVAL,
			       "diff has no keys of branches, times or parents, and no rows of both a tracepoint and a memory access; leave them out of -s");
	if (filter->comms.words.nr == 1)
		layout__elide(layout, "comm");
	if (filter->dsos.words.nr == 1)
		layout__elide(layout, "dso");
	if (filter->symbols.words.nr == 1)
		layout__elide(layout, "symbol");

	profile->details = layout->details;
	profile->max_depth = DEFAULT_MAX_STACK;
	profile->takes_late_comms = true;
	if ((layout->details & BY_ORIGIN) && (layout->details & BY_CHAIN))
		profile_opts__bill(profile);
	return 0;
}

static int print(const struct symbol_diff *diff, const struct symbol_diff_style *style,
		 enum output_format format)
{
	struct pager pager __autopager = pager__open();

	if (format == FORMAT_TEXT)
		symbol_diff__print_text(diff, style, &pager.out);
	else
		symbol_diff__print_data(diff, format, &pager.out);
	return command__finish_output(&pager.out);
}

int diff_symbols__run(const struct diff_symbols_opts *opts, struct profile_opts *profile,
		      enum output_format format)
{
	struct profiles profiles __cleanup(profiles__deinit) = {};
	struct symbol_diff diff __cleanup(symbol_diff__deinit) = {};
	struct layout layout;
	struct path_opts paths = { &layout, &profile->filter };
	int err;

	if (opts->diff.order >= profile->inputs.words.nr)
		return pr_fail(-EINVAL, "there is no recording %u to sort by; they count from 0",
			       opts->diff.order);
	if (format != FORMAT_TEXT && text_flag(&opts->style))
		return pr_fail(-EINVAL, "%s shapes the text; leave it out, or --format",
			       text_flag(&opts->style));
	if (opts->style.is_quiet)
		log__set_level(LOG_ERROR);

	err = choose_layout(&layout, opts->sort, profile) ?: load(&profiles, profile);
	err = err ?: layout__check(&layout, &profiles);
	err = err ?: symbol_diff__init(&diff, &profiles, &paths, &opts->diff);
	err = err ?: print(&diff, &opts->style, format);
	return err ?: profiles__verdict(&profiles) ?: profiles__tell_of_unnamed(&profiles);
}
