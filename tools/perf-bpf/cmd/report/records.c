// SPDX-License-Identifier: GPL-2.0-only
/* The views of report that need no profile. */
#include "base/log.h"
#include "cmd/report/report.h"
#include "output/common/pager.h"
#include "output/common/summary.h"
#include "output/script/dump.h"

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

static int print_tasks(const struct task_tree *tree, const struct report_opts *opts)
{
	struct pager pager __autopager = pager__open();

	if (opts->header)
		summary__print_header(&tree->session->reader, opts->full_header, &pager.out);
	task_tree__print(tree, opts->format, &pager.out);
	return command__finish_output(&pager.out);
}

static void filter_tasks(struct task_tree *tree, const struct filter *filter)
{
	size_t kept = 0;

	array__for_each(task, &tree->tasks) {
		if (filter__has_thread(filter, (*task)->pid, (*task)->tid, (*task)->comm ?: ""))
			tree->tasks.items[kept++] = *task;
	}
	tree->tasks.nr = kept;
}

static int list_tasks(struct session *session, const struct report_opts *opts)
{
	struct task_tree tree __cleanup(task_tree__deinit);
	int err = task_tree__read(&tree, session, opts->mmaps);

	if (err)
		return err;
	filter_tasks(&tree, &opts->profile.filter);
	return print_tasks(&tree, opts) ?: session__verdict(session);
}

int report__show_records(const struct report_opts *opts)
{
	const char *path = only_input(&opts->profile);
	bool lists_tasks = (opts->tasks || opts->mmaps) && !opts->header_only;
	struct session session;
	int err;

	if (!path)
		return -EINVAL;
	if (lists_tasks && (opts->stats || opts->dump))
		return pr_fail(-EINVAL,
			       "--tasks and --mmaps have a table of their own; leave out --stats and -D");

	err = session__open(&session, source__of_path(path), 1);
	if (!err)
		err = lists_tasks ? list_tasks(&session, opts) : summarize(&session, opts);
	session__close(&session);
	return err;
}
