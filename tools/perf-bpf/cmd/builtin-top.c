// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>

#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/measure.h"
#include "cmd/common/reading.h"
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
	const char *output, *source_dir, *vmlinux;
	u32 count;
	bool stdio, all;
};

#define OPTIONS_TYPE struct top_opts
static const struct option_spec options[] = {
	OPT_CUSTOM('d', "delay", "SECONDS", window.interval_nsec, option__duration,
		   "between tables (default: 2)"),
	OPT_GROUP(measure_options, window.engine),
	OPT_VALUE(0, "prog", "PROGS", window.progs, "only these: id, name, tag or pinned path"),
	OPT_FLAG(0, "all", all, "idle programs too"),
	OPT_VALUE('o', "output", "FILE", output, "where the w key saves (default: perf.data)"),
	OPT_VALUE(0, "source-dir", "DIR", source_dir, "look for source files here"),
	OPT_VALUE(0, "vmlinux", "FILE", vmlinux, "the kernel's image, for its code and lines"),
	OPT_BPF_OBJECT(window.engine.objects.paths),
	OPT_INLINE(window.engine.objects.is_off),
	OPT_FLAG(0, "stdio", stdio, "print a table after each interval, even on a terminal"),
	OPT_VALUE('n', "iterations", "N", count, "print so many tables, and end"),
	OPT_FORMAT(style.format),
	OPT_END(),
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

static int top(struct top_opts *opts)
{
	bool prints = opts->stdio || opts->count || opts->style.format != FORMAT_TEXT ||
		      !terminal__is_usable();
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

	if (opts->window.interval_nsec < LEAST_DELAY)
		return pr_fail(-EINVAL,
			       "so short a delay has too few samples; give -d 0.1 or more");
	if (opts->output && (prints || streq(output, "-")))
		return pr_fail(-EINVAL,
			       "-o names a file for the browser's w key; leave it out, or use 'perf bpf record'");

	opts->window.starts_early = !prints;
	result = source_dir__check(opts->source_dir);
	result = result ?: check_vmlinux(opts->vmlinux);
	result = result ?: measure__prepare(&opts->window.engine, RATE);
	result = result ?: window__open(&live.window, &opts->window);
	if (!result)
		result = prints ? print_tables(&live, opts) : live__browse(&live, output);

	live__deinit(&live);
	window__delete(live.window);
	return result;
}

static int run(char **argv)
{
	struct top_opts opts = {
		.window.engine.inventory.run_stats = RUN_STATS_PART_TIME,
		.style.stats_fix = LIVE_STATS_FIX,
		.window.saves_kernel_code = true,
		.window.interval_nsec = DEFAULT_DELAY,
	};
	int result = command__parse(&top_command, argv, &opts) ?: top(&opts);

	engine_opts__deinit(&opts.window.engine);
	word_list__deinit(&opts.window.progs);
	return result;
}

const struct command top_command = {
	.name = "top",
	.summary = "Show what BPF programs cost, live, down to their lines and instructions",
	.options = options,
	.run = run,
};
