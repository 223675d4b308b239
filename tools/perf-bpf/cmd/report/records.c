// SPDX-License-Identifier: GPL-2.0-only
/* The views of report that need no profile. */
#include "base/log.h"
#include "cmd/report/report.h"
#include "output/common/pager.h"
#include "output/common/summary.h"
#include "output/script/dump.h"

static int summarize(struct session *session, const struct report_opts *opts)
{
	struct pager pager __autopager = pager__open();
	struct visitor counter = { .reading.only_counts = true };
	bool header_comes_late = session->reader.input.is_pipe;
	bool has_header = opts->header || opts->header_only;
	int err = 0;

	if (has_header && !header_comes_late)
		summary__print_header(&session->reader, opts->full_header, &pager.out);
	if (!opts->header_only || header_comes_late)
		err = opts->dump ? dump__recording(session, &pager.out) :
				   session__run(session, &counter);
	if (err)
		return command__finish_output(&pager.out) ?: err;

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

static bool chooses_samples(const struct filter *filter)
{
	return filter->time || filter->cpus.ids.nr || filter__looks_at_code(filter) ||
	       filter->hides_unnamed || switches__are_set(&filter->switches);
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
	if (lists_tasks && chooses_samples(&opts->profile.filter))
		return pr_fail(-EINVAL,
			       "--tasks and --mmaps look at no samples; filter them only by -c, --pid or --tid");

	err = session__open(&session, source__of_path(path), 1);
	if (!err)
		err = lists_tasks ? list_tasks(&session, opts) : summarize(&session, opts);
	session__close(&session);
	return err;
}
