// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "cmd/report/report.h"

#define MAX_WIDTH 4096

struct report_opts report_opts__default(void)
{
	return (struct report_opts){
		.profile.max_depth = DEFAULT_MAX_STACK,
		.profile.time_quantum = 100 * NSEC_PER_MSEC,
		.layout.children = true,
		.style.graph_threshold = 0.5,
	};
}

void report_opts__deinit(struct report_opts *opts)
{
	profile_opts__deinit(&opts->profile);
	symbol_pattern__deinit(&opts->parents);
	thread_counts__deinit(&opts->thread_counts);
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

int option__graph(void *field, const char *arg)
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

static int option__pattern(void *field, const char *arg)
{
	return symbol_pattern__set(field, arg);
}

static int option__percentage(void *field, const char *arg)
{
	*(bool *)field = streq(arg, "relative");
	return *(bool *)field || streq(arg, "absolute") ? 0 : -EINVAL;
}

static int option__pretty(void *field, const char *arg)
{
	*(bool *)field = streq(arg, "raw");
	return *(bool *)field || streq(arg, "normal") ? 0 : -EINVAL;
}

static int option__quantum(void *field, const char *arg)
{
	static const struct {
		const char *name;
		u64 nsec;
	} units[] = { { "", 1 },
		      { "ns", 1 },
		      { "us", NSEC_PER_USEC },
		      { "ms", NSEC_PER_MSEC },
		      { "s", NSEC_PER_SEC } };
	size_t len = strspn(arg, "0123456789");
	const char *unit = arg + len + strspn(arg + len, " ");
	char *digits __autofree = strndup(arg, len);
	u64 number;

	if (!digits)
		return -ENOMEM;
	if (!parse_u64(digits, &number) || !number)
		return -EINVAL;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (streq(unit, units[i].name) &&
		    !__builtin_mul_overflow(number, units[i].nsec, (u64 *)field))
			return 0;
	}
	return -EINVAL;
}

static int option__widths(void *field, const char *arg)
{
	struct word_list words __cleanup(word_list__deinit) = {};
	u32 *widths = field;
	int err = word_list__split(&words, arg);

	if (!err && (!words.words.nr || words.words.nr > MAX_FIELDS))
		return -EINVAL;
	for (size_t i = 0; !err && i < words.words.nr; i++)
		err = option__u32(&widths[i], words.words.items[i]) ?:
			      widths[i] > MAX_WIDTH		    ? -EINVAL :
								      0;
	return err;
}

static int option__verbose_keys(void *field, const char *arg)
{
	return option__flag(field, arg) ?: option__verbose(field, arg);
}

#define OPTIONS_TYPE struct report_opts
const struct option_spec report_options[] = {
	OPT_CUSTOM('v', "verbose", NULL, layout.keys.is_verbose, option__verbose_keys,
		   "show paths and addresses, and which files are tried"),
	OPT_GROUP(input_options, profile),
	OPT_GROUP(filter_options, profile.filter),
	OPT_VALUE(0, "symbol-filter", "TEXT", profile.filter.symbol_part,
		  "only symbols that contain this"),
	OPT_FLAG('U', "hide-unresolved", profile.filter.hides_unnamed, "only code that has a name"),
	OPT_VALUE(0, "switch-on", "EVENT", profile.filter.switches.on,
		  "count only after a sample of this"),
	OPT_VALUE(0, "switch-off", "EVENT", profile.filter.switches.off,
		  "and only until a sample of this"),
	OPT_FLAG(0, "show-on-off-events", profile.filter.switches.are_shown,
		 "count those samples too"),
	OPT_CUSTOM(0, "percentage", "BASE", style.is_relative, option__percentage,
		   "absolute (default), or relative to what passes the filters"),
	OPT_VALUE('s', "sort", "KEYS", layout.sort, "what makes a row (default: comm,dso,sym)"),
	OPT_VALUE('F', "fields", "KEYS", layout.fields, "the columns; +KEYS adds to them"),
	OPT_FLAG(0, "children", layout.children, "count callees too (default with call chains)"),
	OPT_FLAG('n', "show-nr-samples", layout.shows_samples, "add a column of samples"),
	OPT_FLAG(0, "show-total-period", layout.shows_period, "add a column of periods"),
	OPT_FLAG(0, "show-cpu-utilization", layout.shows_modes,
		 "add columns for kernel and user mode"),
	OPT_FLAG(0, "showcpuutilization", layout.shows_modes, "the same"),
	OPT_FLAG('H', "hierarchy", is_hierarchy, "nest the rows, with a level for each key"),
	OPT_CUSTOM(0, "time-quantum", "TIME", profile.time_quantum, option__quantum,
		   "the step of the key time, in s, ms, us or ns (default: 100ms)"),
	OPT_FLAG(0, "ns", layout.keys.shows_nanoseconds, "show times in nanoseconds"),
	OPT_FLAG(0, "full-source-path", layout.keys.shows_source_paths,
		 "show source files with their folders"),
	OPT_FLAG(0, "raw-trace", layout.keys.is_raw,
		 "show a tracepoint's fields without its format"),
	OPT_CUSTOM('p', "parent", "REGEX", parents, option__pattern,
		   "add a column for the caller that matches"),
	OPT_FLAG('x', "exclude-other", excludes_other, "hide rows that have no such caller"),
	OPT_CUSTOM(0, "ignore-callees", "REGEX", profile.filter.ignored_callees, option__pattern,
		   "count what these functions call as their own"),
	{ 'g', "call-graph", "STYLE", "such as fractal,2,callee (default: graph,0.5)",
	  option__graph, .value_is_optional = true },
	{ 0, "no-call-graph", NULL, "the same as -g none", option__no_graph },
	OPT_CUSTOM('G', "inverted", NULL, order, option__inverted, "put callers first in graphs"),
	OPT_VALUE(0, "max-stack", "N", profile.max_depth,
		  "frames to keep of a chain (default: 127)"),
	OPT_CUSTOM(0, "percent-limit", "PERCENT", style, option__percent_limit,
		   "hide rows and branches under this"),
	OPT_CUSTOM(0, "group", NULL, grouping, option__group, "show all events side by side"),
	OPT_VALUE(0, "group-sort-idx", "N", sorted_member, "sort by this event of a group, from 0"),
	OPT_ALWAYS(0, "skip-empty", "leave out events that have no samples (default)"),
	OPT_CUSTOM('w', "column-widths", "WIDTHS", style.widths, option__widths,
		   "of the columns, up to 4096; 0 fits one to its text"),
	OPT_CUSTOM('t', "field-separator", "TEXT", style.separator, option__separator,
		   "between columns; it cannot be a dot"),
	OPT_FLAG('b', "branch-stack", branches,
		 "count the samples' branches, rather than the samples"),
	OPT_FLAG(0, "branch-history", branch_history,
		 "start each call chain with the last branches"),
	OPT_FLAG(0, "mem-mode", mem_mode, "show memory accesses, as mem report does"),
	OPT_CUSTOM(0, "no-itrace", NULL, stdio, option__always,
		   "leave out any hardware trace (default)"),
	OPT_FORMAT(format),
	OPT_FLAG(0, "stdio", stdio, "print, even on a terminal"),
	OPT_CUSTOM(0, "stdio-color", "WHEN", style.has_colour, option__colour,
		   "always, never (default) or auto"),
	OPT_FLAG(0, "tui", tui, "browse, which is the default on a terminal"),
	OPT_VALUE(0, "source-dir", "DIR", style.source_dir,
		  "in the browser, look for source files here"),
	OPT_FLAG('q', "quiet", style.is_quiet, "print rows only"),
	OPT_FLAG(0, "header", header, "start with what the recording says of itself"),
	OPT_FLAG(0, "header-only", header_only, "print only that"),
	OPT_FLAG('I', "show-info", full_header, "include its long parts"),
	OPT_FLAG(0, "stats", stats, "count the records of each type"),
	OPT_FLAG(0, "stat", stats, "the same"),
	OPT_FLAG(0, "tasks", tasks, "list the threads, each under its parent"),
	OPT_FLAG(0, "task", tasks, "the same"),
	OPT_FLAG(0, "mmaps", mmaps, "list them with their mappings"),
	OPT_FLAG('T', "threads", threads, "end with each thread's counts, from record -s"),
	OPT_CUSTOM(0, "pretty", "STYLE", has_raw_counts, option__pretty,
		   "for -T: normal (default), or raw for a line per count"),
	OPT_FLAG('D', "dump-raw-trace", dump, "print every record"),
	OPT_ALWAYS(0, "disable-order", "print them in the order of the file (default)"),
	OPT_END(),
};

const struct refusal report_refusals[] = {
	{ .group = reading_refusals },
	{ "--asm-raw --source -M --disassembler-style --objdump --percent-type --prefix --prefix-strip",
	  "the browser shows code in one way; give it to 'perf bpf annotate'" },
	{ "--gtk", "there is no GTK browser; 'perf bpf export --to html' makes a page" },
	{ "--samples",
	  "samples are counted and not kept; 'perf bpf script' prints them, with the same filters" },
	{ "--total-cycles",
	  "branches are not joined into blocks; -b -s addr_from,addr_to,cycles has the cycles before each" },
	{ "--show-ref-call-graph",
	  "a graph is always of the event's own chains; --group shows the other events beside the leader's graph" },
	{ "--socket-filter", "give that socket's CPUs to -C; --header-only -I lists them" },
	{},
};
