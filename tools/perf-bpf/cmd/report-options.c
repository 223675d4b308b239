// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "cmd/report.h"

struct report_opts report_opts__default(void)
{
	return (struct report_opts){
		.profile.max_depth = DEFAULT_MAX_STACK,
		.layout.children = true,
		.style.graph_threshold = 0.5,
	};
}

/* perf takes any start of a word. Returns its index, or -1. */
static int find_word(const char *word, const char *const *words, int nr)
{
	for (int i = 0; i < nr; i++) {
		if (words[i] && starts_with(words[i], word))
			return i;
	}
	return -1;
}

static bool parse_graph_word(struct report_opts *opts, const char *word)
{
	static const char *const styles[] = { "graph", "fractal", "flat", "folded", "none" };
	static const char *const orders[] = {
		[ORDER_CALLER] = "caller", [ORDER_CALLEE] = "callee"
	};
	static const char *const keys[] = { "function", "address", "srcline" };
	static const char *const values[] = { "percent", "period", "count" };
	int style = find_word(word, styles, ARRAY_SIZE(styles));
	int order = find_word(word, orders, ARRAY_SIZE(orders));
	int key = find_word(word, keys, ARRAY_SIZE(keys));
	int value = find_word(word, values, ARRAY_SIZE(values));

	if (style >= 0)
		opts->style.graph = style;
	else if (order >= 0)
		opts->order = order;
	else if (key >= 0)
		opts->call_key = key;
	else if (value >= 0)
		opts->style.value = value;
	else
		return false;
	return true;
}

static int option__graph(void *field, const char *arg)
{
	struct word_list words __cleanup(word_list__deinit) = {};
	struct report_opts *opts = field;
	int nr_numbers = 0;

	if (word_list__split(&words, arg))
		return -ENOMEM;

	array__for_each(word, &words.words) {
		if (parse_graph_word(opts, *word))
			continue;
		if (nr_numbers++ ? option__u32(&opts->style.graph_limit, *word) :
				   option__double(&opts->style.graph_threshold, *word))
			return pr_fail(-EINVAL,
				       "-g does not support '%s'; it takes graph, fractal, flat, folded or none, a threshold, a limit, caller or callee, function, address or srcline, and percent, period or count",
				       *word);
	}
	opts->needs_chains = opts->style.graph != GRAPH_NONE;
	return 0;
}

static int option__no_graph(void *field, __unused_arg const char *arg)
{
	return option__graph(field, "none");
}

static int option__inverted(void *field, const char *arg)
{
	*(enum call_order *)field = arg ? ORDER_CALLER : ORDER_DEFAULT;
	return 0;
}

static int option__percent_limit(void *field, const char *arg)
{
	struct report_style *style = field;
	int err = option__double(&style->percent_limit, arg);

	style->graph_threshold = style->percent_limit;
	return err;
}

static int option__group(void *field, const char *arg)
{
	*(enum grouping *)field = arg ? GROUP_ALL : GROUP_NONE;
	return 0;
}

int option__separator(void *field, const char *arg)
{
	/* A '.' replaces the separator inside values, so it cannot be the separator itself. */
	if (!*arg || *arg == '.')
		return -EINVAL;
	return option__string(field, arg);
}

#define OPTIONS_TYPE struct report_opts
const struct option_spec report_options[] = {
	OPT_GROUP(input_options, profile),
	OPT_GROUP(filter_options, profile.filter),
	OPT_VALUE('s', "sort", "KEYS", layout.sort, "what makes a row (default: comm,dso,sym)"),
	OPT_VALUE('F', "fields", "KEYS", layout.fields, "the columns; +KEYS adds to them"),
	OPT_FLAG(0, "children", layout.children, "count callees too (default with call chains)"),
	OPT_FLAG('n', "show-nr-samples", layout.shows_samples, "add a column of samples"),
	OPT_FLAG(0, "show-total-period", layout.shows_period, "add a column of periods"),
	{ 'g', "call-graph", "STYLE", "such as fractal,2,callee (default: graph,0.5)",
	  option__graph, .value_is_optional = true },
	{ 0, "no-call-graph", NULL, "the same as -g none", option__no_graph },
	OPT_CUSTOM('G', "inverted", NULL, order, option__inverted, "put callers first in graphs"),
	OPT_VALUE(0, "max-stack", "N", profile.max_depth,
		  "frames to keep of a chain (default: 127)"),
	OPT_CUSTOM(0, "percent-limit", "PERCENT", style, option__percent_limit,
		   "hide rows and branches under this"),
	OPT_CUSTOM(0, "group", NULL, grouping, option__group, "show all events side by side"),
	OPT_CUSTOM('t', "field-separator", "TEXT", style.separator, option__separator,
		   "between columns; it cannot be a dot"),
	OPT_CUSTOM(0, "no-branch-stack", NULL, stdio, option__always,
		   "count samples, not their branches (default)"),
	OPT_CUSTOM(0, "no-itrace", NULL, stdio, option__always,
		   "leave out any hardware trace (default)"),
	OPT_FORMAT(format),
	OPT_FLAG(0, "stdio", stdio, "print, even on a terminal"),
	OPT_FLAG(0, "tui", tui, "browse, which is the default on a terminal"),
	OPT_VALUE(0, "source-dir", "DIR", style.source_dir,
		  "in the browser, look for source files here"),
	OPT_FLAG('q', "quiet", style.is_quiet, "print rows only"),
	OPT_FLAG(0, "header", header, "start with what the recording says of itself"),
	OPT_FLAG(0, "header-only", header_only, "print only that"),
	OPT_FLAG('I', "show-info", full_header, "include its long parts"),
	OPT_FLAG(0, "stats", stats, "count the records of each type"),
	OPT_FLAG('D', "dump-raw-trace", dump, "print every record"),
	OPT_END(),
};
