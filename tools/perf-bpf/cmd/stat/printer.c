// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>

#include "analysis/count/aggregate.h"
#include "base/file.h"
#include "base/log.h"
#include "cmd/common/reading.h"
#include "cmd/stat/stat.h"

static int option__separator(void *field, const char *arg)
{
	*(const char **)field = streq(arg, "\\t") ? "\t" : arg;
	return *arg ? 0 : -EINVAL;
}

static int option__stat_format(void *field, const char *arg)
{
	struct print_opts *opts = field;

	opts->has_format = true;
	return option__format(&opts->format, arg);
}

static int choose_mode(struct print_opts *opts, enum aggr_mode mode, const char *arg)
{
	if (!arg)
		mode = AGGR_GLOBAL;
	else if (opts->aggregation.mode != AGGR_GLOBAL && opts->aggregation.mode != mode)
		return pr_fail(-EINVAL, "a line cannot be for both a %s and a %s; choose one",
			       aggr_mode__name(opts->aggregation.mode), aggr_mode__name(mode));
	opts->aggregation.mode = mode;
	opts->has_aggregation = true;
	return 0;
}

#define DEFINE_MODE_OPTION(name, mode)                          \
	static int option__##name(void *field, const char *arg) \
	{                                                       \
		return choose_mode(field, mode, arg);           \
	}

DEFINE_MODE_OPTION(per_thread, AGGR_THREAD)
DEFINE_MODE_OPTION(per_cpu, AGGR_CPU)
DEFINE_MODE_OPTION(per_core, AGGR_CORE)
DEFINE_MODE_OPTION(per_cluster, AGGR_CLUSTER)
DEFINE_MODE_OPTION(per_die, AGGR_DIE)
DEFINE_MODE_OPTION(per_socket, AGGR_SOCKET)
DEFINE_MODE_OPTION(per_node, AGGR_NODE)

static int option__per_cache(void *field, const char *arg)
{
	struct print_opts *opts = field;
	u64 level = 0;

	if (*arg && (toupper((u8)*arg) != 'L' || !parse_u64(arg + 1, &level) || !level ||
		     level > MAX_CACHE_LEVEL))
		return -EINVAL;
	opts->aggregation.cache_level = level;
	return choose_mode(opts, AGGR_CACHE, arg);
}

#define OPTIONS_TYPE struct print_opts
const struct option_spec print_options[] = {
	{ 'A', "no-aggr", NULL, "a line for each CPU", option__per_cpu },
	{ 0, "no-merge", NULL, "the same as -A", option__per_cpu },
	{ 0, "per-thread", NULL, "a line for each thread", option__per_thread },
	{ 0, "per-core", NULL, "a line for each core", option__per_core },
	{ 0, "per-cache", "LEVEL", "for each cache of L1 to L4 (default: the last level)",
	  option__per_cache, .value_is_optional = true, .value_is_attached = true },
	{ 0, "per-cluster", NULL, "for each cluster of cores", option__per_cluster },
	{ 0, "per-die", NULL, "for each die", option__per_die },
	{ 0, "per-socket", NULL, "for each socket", option__per_socket },
	{ 0, "per-node", NULL, "for each NUMA node", option__per_node },

	OPT_FLAG(0, "metric-only", view.only_ratios, "only the ratios, side by side"),
	OPT_FLAG('B', "big-num", view.groups_digits,
		 "group digits as the locale does (default; or --no-big-num)"),
	OPT_CUSTOM('x', "field-separator", "SEP", view.separator, option__separator,
		   "perf's lines of fields"),
	OPT_FLAG('j', "json-output", json_lines, "perf's lines of JSON"),
	{ 0, "format", "FORMAT", "text, json or csv, on stdout", option__stat_format },
	OPT_VALUE('o', "output", "FILE", output, "where to print (default stderr)"),
	OPT_FLAG(0, "append", appends, "add to that file"),
	OPT_VALUE(0, "log-fd", "FD", output_fd, "print to this descriptor"),
	OPT_END(),
};

/* perf's formats go to stderr as in perf, so that stdout is the command's. */
int print_opts__prepare(struct print_opts *opts)
{
	struct stat_view *view = &opts->view;

	if (!!view->separator + opts->json_lines + opts->has_format > 1)
		return pr_fail(-EINVAL, "-x, -j and --format do not go together; choose one");
	if (view->only_ratios && opts->format != FORMAT_TEXT)
		return pr_fail(-EINVAL,
			       "--format has the ratios as 'metric'; leave out --metric-only");
	if (opts->output && opts->output_fd != NO_FD)
		return pr_fail(-EINVAL, "-o and --log-fd do not go together; choose one");
	if (opts->output_fd != NO_FD && fcntl(opts->output_fd, F_GETFD) < 0)
		return pr_fail(-EINVAL,
			       "the descriptor after --log-fd is not open; open it in the shell");

	if (view->separator)
		view->style = STAT_SEPARATED;
	else if (opts->json_lines)
		view->style = STAT_JSON_LINES;
	else if (opts->format != FORMAT_TEXT)
		view->style = opts->format == FORMAT_JSON ? STAT_JSON : STAT_CSV;

	if (opts->is_quiet || (opts->output && streq(opts->output, "-")))
		opts->output = NULL;
	if (opts->output_fd == NO_FD)
		opts->output_fd = opts->has_format ? STDOUT_FILENO : STDERR_FILENO;
	return 0;
}

static int cannot_write(const struct print_opts *opts, int err)
{
	if (err == -ENOMEM || err == -EPIPE)
		return err;
	return pr_fail(err, "cannot write the counts to %s: %s; choose another place with -o",
		       opts->output ?: "their descriptor", strerror(-err));
}

int stat_printer__open(struct stat_printer *printer)
{
	struct print_opts *opts = printer->opts;
	struct outfile_opts how = { .appends = opts->appends };
	int err;

	if (!opts->output)
		return 0;
	err = outfile__open(&printer->file, opts->output, &how);
	opts->output_fd = printer->file.fd;
	printer->started = time(NULL);
	return err;
}

int stat_printer__close(struct stat_printer *printer)
{
	count_stats__deinit(&printer->stats);
	array__deinit(&printer->lines.all);
	topology__deinit(&printer->topology);
	return outfile__close(&printer->file);
}

int stat_printer__begin(struct stat_printer *printer)
{
	const struct print_opts *opts = printer->opts;
	char line[64];
	size_t len;
	int err;

	if (!opts->output || printer->file.is_committed)
		return 0;
	err = outfile__commit(&printer->file);
	if (err || (opts->view.style != STAT_TEXT && opts->view.style != STAT_SEPARATED))
		return err;

	len = strftime(line, sizeof(line), "# started on %a %b %e %T %Y\n\n",
		       localtime(&printer->started));
	err = file__write_all(printer->file.fd, line, len);
	return err ? cannot_write(opts, err) : 0;
}

int print_opts__check_counts(const struct print_opts *opts, const struct counts *counts)
{
	if (!opts->view.only_ratios)
		return 0;
	array__for_each(count, &counts->all) {
		if (attr__ratio_unit(count->attr) && count->source != SOURCE_UNSUPPORTED &&
		    !count->prog_id)
			return 0;
	}
	return pr_fail(-EINVAL,
		       "--metric-only shows ratios of hardware events, such as instructions per cycle, and these counts have none; leave it out");
}

int stat_printer__add(struct stat_printer *printer, const struct counts *counts,
		      const struct run_times *times)
{
	const struct print_opts *opts = printer->opts;
	int err = counts__aggregate(counts, opts->aggregation, &printer->topology, &printer->lines);

	return err ?: count_stats__add_run(&printer->stats, &printer->lines, times, opts->scales);
}

/* In one write, so that it does not mix with what the command prints. */
int stat_printer__print(struct stat_printer *printer)
{
	struct print_opts *opts = printer->opts;
	struct buf text __autobuf = {};
	int err = stat_printer__begin(printer) ?: count_stats__derive_metrics(&printer->stats);

	if (err)
		return err;
	opts->view.mode = opts->aggregation.mode;
	stat_view__print(&opts->view, &printer->stats, &text);
	count_stats__deinit(&printer->stats);
	if (opts->is_quiet)
		return 0;

	err = text.err ?: file__write_all(opts->output_fd, text.data, text.len);
	return err ? cannot_write(opts, err) : 0;
}
