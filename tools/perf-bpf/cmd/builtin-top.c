// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <poll.h>

#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/measure.h"
#include "cmd/top/symbols.h"
#include "output/progs/progs.h"
#include "tui/live.h"
#include "tui/terminal.h"

/* Not a multiple of any tick rate, or samples would keep hitting the same timer work. */
#define RATE ((struct sampling_rate){ .least = 97, .most = 997, .budget = 16000 })

#define DEFAULT_DELAY (2 * NSEC_PER_SEC)
#define LEAST_DELAY (100 * NSEC_PER_MSEC)

struct top_opts {
	struct window_opts window;
	struct progs_style style;
	struct top_symbols_opts symbols;
	const char *output, *source_dir, *vmlinux;
	const char *by;
	u32 count;
	bool stdio, all;

	/* A flag that was given, of those that only one of the views has. */
	const struct option_spec *for_programs, *for_symbols;
};

static int option__by(void *field, const char *arg)
{
	if (!streq(arg, "program") && !streq(arg, "symbol") && !streq(arg, "sym"))
		return -EINVAL;
	return option__string(field, arg);
}

/* How to record the chains, as for record, and then how to show them, as for report. Either may be missing. */
static int option__graph_of_top(void *field, const char *arg)
{
	struct top_opts *opts = field;
	struct call_graph *graph = &opts->window.engine.sampling.call_graph;
	size_t len = strcspn(arg, ",");
	char *mode __autofree = NULL;

	if (starts_with(arg, "dwarf,") && isdigit(arg[len + 1]))
		len += 1 + strcspn(arg + len + 1, ",");
	mode = strndup(arg, len);
	if (!mode)
		return -ENOMEM;

	if (streq(mode, "none") || call_graph__parse(graph, mode))
		*graph = (struct call_graph){ CALL_GRAPH_FP };
	else
		arg += len + !!arg[len];
	return option__graph(&opts->symbols.report, arg);
}

#define OPTIONS_TYPE struct top_opts
static const struct option_spec program_options[] = {
	OPT_CUSTOM(0, "run-stats", NULL, window.engine.inventory.run_stats, option__run_stats,
		   RUN_STATS_HELP),
	OPT_FLAG(0, "all", all, "idle programs too"),
	OPT_VALUE('o', "output", "FILE", output, "where the w key saves (default: perf.data)"),
	OPT_BPF_OBJECT(window.engine.objects.paths),
	OPT_END(),
};

static const struct option_spec symbol_view_options[] = {
	OPT_SOME_OF(target_options, window.engine.target, "-C --cpu -p --pid -t --tid -G --cgroup"),
	OPT_GROUP(user_options, window.engine.target),
	OPT_FLAG('i', "no-inherit", window.engine.sampling.no_inherit,
		 "leave out new threads and children"),
	OPT_FLAG('K', "hide_kernel_symbols", window.engine.sampling.levels.all_user,
		 "sample only user space"),
	OPT_FLAG('U', "hide_user_symbols", window.engine.sampling.levels.all_kernel,
		 "sample only the kernel"),
	OPT_SOME_OF(sampling_options, window.engine.sampling, "-c --count -g --all-cgroups"),
	{ 0, "call-graph", "MODE,STYLE",
	  "as for record and then as for report, such as dwarf,fractal", option__graph_of_top },
	OPT_CUSTOM(0, "filter", "EXPR", window.engine.events, option__filter,
		   "for the tracepoints of the -e before it"),
	OPT_CUSTOM('m', "mmap-pages", "N", window.engine.ring_size, option__ring_size,
		   "each CPU's buffer, in pages or such as 8M"),
	OPT_FLAG(0, "no-bpf-event", window.engine.no_bpf_event, "do not follow BPF programs"),
	OPT_VALUE('E', "entries", "N", symbols.nr_rows, "show only so many rows"),
	OPT_FLAG('z', "zero", symbols.forgets, "show the last interval, not the last 16"),
	OPT_VALUE('s', "sort", "KEYS", symbols.report.layout.sort,
		  "what makes a row (default: dso,sym)"),
	OPT_SOME_OF(report_options, symbols.report,
		    "--fields --children --show-nr-samples --show-total-period -H --hierarchy -w --column-widths "
		    "--comms --dsos --symbols --percent-limit --percentage --max-stack --ignore-callees "
		    "--group-sort-idx --demangle-kernel --ignore-vmlinux -v --verbose"),
	OPT_END(),
};

static const struct option_spec options[] = {
	OPT_CUSTOM(0, "by", "WHAT", by, option__by, "program (default), or symbol for all code"),
	OPT_CUSTOM('d', "delay", "SECONDS", window.interval_nsec, option__duration,
		   "between tables (default: 2)"),
	OPT_SOME_OF(measure_options, window.engine, "-a --all-cpus -e --event -F --freq"),
	OPT_VALUE(0, "prog", "PROGS", window.progs, "only these: id, name, tag or pinned path"),
	OPT_VALUE(0, "source-dir", "DIR", source_dir, "look for source files here"),
	OPT_VALUE('k', "vmlinux", "FILE", vmlinux, "the kernel's image, for its code and lines"),
	OPT_INLINE(window.engine.objects.is_off),
	OPT_FLAG(0, "stdio", stdio, "print a table after each interval, even on a terminal"),
	OPT_VALUE('n', "iterations", "N", count, "print so many tables, and end"),
	OPT_FORMAT(style.format),
	OPT_ALWAYS(0, "force", "use files whoever owns them (default)"),
	OPT_MARKED(program_options, for_programs),
	OPT_MARKED(symbol_view_options, for_symbols),
	OPT_END(),
};

static const struct refusal refusals[] = {
	{ .group = reading_refusals },
	{ "--asm-raw --source -M --disassembler-style --objdump --prefix --prefix-strip",
	  "the browser shows code in one way; record, and give it to 'perf bpf annotate'" },
	{ "--sym-annotate",
	  "press a on the symbol's row, or record and give it to 'perf bpf annotate'" },
	{ "-b --branch-any -j --branch-filter --branch-history",
	  "it counts samples, not branches; record with -b, and use report -b" },
	{ "-f --count-filter",
	  "rows are limited by their share or number; use --percent-limit or -E" },
	{ "-D --dump-symtab",
	  "it keeps no table of all symbols; -v shows the files that they come from" },
	{ "--kallsyms", "the running kernel's symbols are in /proc/kallsyms; -k adds its image" },
	{ "--namespaces",
	  "no sort key uses them; use -s cgroup, or record with it and use script" },
	{ "--num-thread-synthesize --proc-map-timeout",
	  "one thread reads each process's mappings, and always all of them" },
	{ "--overwrite",
	  "the buffers are drained as they fill, and losses are counted; -m makes them larger" },
	{ "-r --realtime", "it sets no priority of its own; start it with chrt -f" },
	{ "--raw-trace",
	  "a tracepoint's text is always as its format has it; its fields can be keys of --sort" },
	{ "--switch-on --switch-off --show-on-off-events",
	  "samples are counted in no order; record, and give it to 'perf bpf script'" },
	{},
};

static int print_table(struct live *live, const struct progs_style *style)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	progs__print(&live->latest->table, style, &out);
	return command__finish_output(&out);
}

/* There is nothing to clean up, so signals keep their default action. */
static int print_tables(struct live *live, const struct top_opts *opts)
{
	struct pollfd window = { window__fd(live->window), POLLIN };
	struct progs_style style = opts->style;
	int result = 0;

	while (result >= 0 && (!opts->count || style.interval < opts->count)) {
		poll(&window, 1, -1);
		result = live__serve(live);
		if (result > 0) {
			style.interval++;
			result = print_table(live, &style);
		}
	}
	return result;
}

/* It is first needed deep in the browser, which is no place to fail. */
static int check_vmlinux(const char *path)
{
	struct symbolizer *symbolizer = NULL;
	struct perf_env env = {};
	int err = path ? symbolizer__new(&symbolizer, &env,
					 &(struct symbolizer_opts){ .vmlinux = path }) :
			 0;

	symbolizer__delete(symbolizer);
	return err;
}

static int show_programs(struct top_opts *opts, bool prints)
{
	const char *output = opts->output ?: "perf.data";
	struct live live = {
		.progs = { opts->all, .selectors = &opts->window.progs },
		.source_dir = opts->source_dir,
		.vmlinux = opts->vmlinux,
		.shows_idle = opts->all,
		.no_inline = opts->window.engine.objects.is_off,
		.is_quiet = !prints,
	};
	int result;

	if (opts->output && (prints || streq(output, "-")))
		return pr_fail(-EINVAL,
			       "-o names a file for the browser's w key; leave it out, or use 'perf bpf record'");

	result = measure__prepare(&opts->window.engine, RATE);
	result = result ?: window__open(&live.window, &opts->window);
	if (!result)
		result = prints ? print_tables(&live, opts) : live__browse(&live, output);

	live__deinit(&live);
	window__delete(live.window);
	return result;
}

static int show_symbols(struct top_opts *opts, bool prints)
{
	struct report_opts *report = &opts->symbols.report;
	int err = 0;

	opts->symbols.prints = prints;
	opts->symbols.nr_tables = opts->count;
	report->format = opts->style.format;
	report->style.source_dir = opts->source_dir;
	report->profile.recording.symbols.vmlinux = opts->vmlinux;
	report->profile.recording.symbols.no_inline = opts->window.engine.objects.is_off;
	array__for_each(prog, &opts->window.progs.words)
		err = err ?: option__path(&report->profile.filter.progs, *prog);
	return err ?: top_symbols__run(&opts->symbols, &opts->window);
}

/* The flags choose the view. If they do not, it is of programs. */
static int choose_view(const struct top_opts *opts, bool *is_by_symbol)
{
	const struct option_spec *other;

	*is_by_symbol = opts->by ? !streq(opts->by, "program") : !!opts->for_symbols;
	other = *is_by_symbol ? opts->for_programs : opts->for_symbols;
	if (!other)
		return 0;
	return pr_fail(-EINVAL,
		       "%s%s is for the table of %s, and other flags ask for %s; leave it out",
		       other->name ? "--" : "-", other->name ?: (char[]){ other->letter, '\0' },
		       *is_by_symbol ? "programs" : "symbols",
		       *is_by_symbol ? "symbols" : "programs");
}

static int top(struct top_opts *opts)
{
	bool prints = opts->stdio || opts->count || opts->style.format != FORMAT_TEXT ||
		      !terminal__is_usable();
	bool is_by_symbol;
	int err;

	if (opts->window.interval_nsec < LEAST_DELAY)
		return pr_fail(-EINVAL,
			       "so short a delay has too few samples; give -d 0.1 or more");
	if (opts->window.engine.sampling.levels.all_user &&
	    opts->window.engine.sampling.levels.all_kernel)
		return pr_fail(-EINVAL, "-K and -U leave nothing to show; give one of them");

	opts->window.starts_early = !prints;
	err = choose_view(opts, &is_by_symbol);
	err = err ?: source_dir__check(opts->source_dir) ?: check_vmlinux(opts->vmlinux);
	if (err)
		return err;
	return is_by_symbol ? show_symbols(opts, prints) : show_programs(opts, prints);
}

static int run(char **argv)
{
	struct top_opts opts = {
		.window.engine.inventory.run_stats = RUN_STATS_PART_TIME,
		.style.stats_fix = LIVE_STATS_FIX,
		.window.saves_kernel_code = true,
		.window.interval_nsec = DEFAULT_DELAY,
		.symbols.report = report_opts__default(),
	};
	int result = command__parse(&top_command, argv, &opts) ?: top(&opts);

	report_opts__deinit(&opts.symbols.report);
	engine_opts__deinit(&opts.window.engine);
	word_list__deinit(&opts.window.progs);
	return result;
}

const struct command top_command = {
	.name = "top",
	.summary = "Show what BPF programs or all symbols cost, live, down to instructions",
	.options = options,
	.refusals = refusals,
	.run = run,
};
