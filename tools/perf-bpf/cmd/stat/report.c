// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>

#include "base/log.h"
#include "capture/count/host-topology.h"
#include "cmd/common/reading.h"
#include "cmd/stat/stat.h"
#include "data/stat-records.h"

struct report_args {
	struct profile_opts input;
	struct print_opts print;
};

struct stat_report {
	struct session session;
	struct stat_printer printer;
	struct buf target;
};

#define OPTIONS_TYPE struct report_args
static const struct option_spec options[] = {
	OPT_CUSTOM('i', "input", "FILE", input.inputs, option__path,
		   "the recording (default: perf.data; - is stdin)"),
	OPT_GROUP(print_options, print),
	OPT_END(),
};

static const char *name_of(const struct stat_report *report)
{
	return report->session.reader.input.source.name;
}

/* No recording says which CPUs make a cluster, and perf's pipes say nothing of their machine. */
static int find_topology(struct stat_report *report, enum aggr_mode mode)
{
	struct topology *topology = &report->printer.topology;
	const struct perf_env *env = &report->session.env;
	int err = topology__read(topology, env);
	struct utsname here = {};

	if (err || topology__suits(topology, mode))
		return err;

	uname(&here);
	if (env->hostname && !streq(env->hostname, here.nodename))
		return pr_fail(-EINVAL,
			       "%s does not say which CPUs share a %s; read it on %s, or use -A",
			       name_of(report), aggr_mode__name(mode), env->hostname);
	if (!env->hostname)
		pr_warn("%s does not describe its machine, so its CPUs are grouped as ours are",
			name_of(report));
	topology__deinit(topology);
	return topology__of_host(topology);
}

static int choose_aggregation(struct stat_report *report, const struct stat_reader *reader)
{
	struct print_opts *opts = report->printer.opts;
	bool has_threads = reader->threads.items[0].tid;
	enum aggr_mode mode;

	if (!opts->has_aggregation)
		opts->aggregation = reader->config.aggregation;
	mode = opts->aggregation.mode;
	if (mode == AGGR_GLOBAL)
		return 0;

	if (has_threads != (mode == AGGR_THREAD))
		return pr_fail(-EINVAL, "%s has no counts for each %s; record with %s",
			       name_of(report), aggr_mode__name(mode),
			       has_threads ? "-a or -C" : "--per-thread");
	return aggr_mode__groups_cpus(mode) ? find_topology(report, mode) : 0;
}

/* perf's heading has the recorder's whole command line. */
static int prepare_view(struct stat_report *report, const struct stat_reader *reader)
{
	const struct word_list *words = &report->session.env.cmdline;
	struct print_opts *opts = report->printer.opts;
	struct buf *target = &report->target;

	buf__putc(target, '\'');
	if (report->session.reader.input.is_pipe || !words->words.nr) {
		buf__puts(target, "pipe");
	} else {
		array__for_each(word, &words->words)
			buf__printf(target, "%s%s", word == words->words.items ? "" : " ", *word);
	}
	buf__putc(target, '\'');

	opts->view.target = buf__string(target);
	opts->view.has_intervals = reader->config.interval_ms;
	opts->scales = reader->config.scales;
	return target->err					       ?:
		       print_opts__check_counts(opts, &reader->counts) ?:
		       choose_aggregation(report, reader);
}

static int print_round(void *ctx, const struct stat_reader *reader)
{
	struct stat_report *report = ctx;
	struct stat_printer *printer = &report->printer;
	int err = reader->nr_rounds == 1 ? prepare_view(report, reader) : 0;

	printer->opts->view.time = reader->time;
	err = err   ?:
		      stat_printer__add(printer, &reader->counts,
					&(struct run_times){ reader->elapsed });
	return err ?: stat_printer__print(printer);
}

static int read_counts(struct stat_report *report)
{
	struct stat_reader counts __cleanup(stat_reader__deinit) = { print_round, report };
	struct session *session = &report->session;
	int err = session__run(session, &(struct visitor){ .reading.counts = &counts });

	err = err ?: session__verdict(session);
	if (err || counts.nr_rounds)
		return err;
	if (counts.threads.nr)
		return pr_fail(-ENODATA,
			       "%s ends before its first counts; with -I, those so far are kept",
			       name_of(report));
	return pr_fail(-EINVAL,
		       "%s has no counts; 'stat record' saves them, and 'report' reads samples",
		       name_of(report));
}

static int report_on(const char *path, struct print_opts *opts)
{
	struct stat_report report = { .printer = STAT_PRINTER(opts) };
	int err = session__open(&report.session, source__of_path(path), 1), close_err;

	if (!err && opts->output)
		err = outfile__check(opts->output, path) ?: stat_printer__open(&report.printer);
	err = err ?: read_counts(&report);

	close_err = stat_printer__close(&report.printer);
	session__close(&report.session);
	buf__deinit(&report.target);
	return err ?: close_err;
}

static int run(char **argv)
{
	struct report_args args = { .print = DEFAULT_PRINT_OPTS };
	int err = command__parse(&stat_report_command, argv, &args) ?:
			  print_opts__prepare(&args.print);
	const char *path = err ? NULL : only_input(&args.input);

	if (!err)
		err = path ? report_on(path, &args.print) : -EINVAL;
	profile_opts__deinit(&args.input);
	return err;
}

const struct command stat_report_command = {
	.name = "stat report",
	.summary = "Print the counts that 'stat record' saved",
	.options = options,
	.run = run,
};
