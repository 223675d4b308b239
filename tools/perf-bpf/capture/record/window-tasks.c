// SPDX-License-Identifier: GPL-2.0-only
/*
 * The threads and mappings of a window that follows them. A log is a listing of /proc and every change
 * since, so it describes all samples from its start on. It only grows, so a second one is kept, which
 * started later. That takes over once the window has no interval from before its start.
 */
#include "capture/record/window-state.h"
#include "capture/synth/synth.h"

static int start_log(struct window *window, const struct target *target, struct task_log *log)
{
	struct build_ids ids __cleanup(build_ids__deinit);
	struct writer writer __cleanup(writer__deinit) = { .env = &window->engine.env, .fd = -1 };
	int err = build_ids__init(&ids, &window->engine.env);

	/* The files are read here and now, so their inodes are enough to tell them by. */
	ids.is_off = true;
	err = err ?: synthesize_threads(target, &(struct synth_opts){}, &ids, &writer);

	buf__deinit(&log->records);
	*log = (struct task_log){ writer.records, window->current.number };
	writer.records = (struct buf){};
	return err;
}

int window__start_tasks(struct window *window)
{
	return engine__track_tasks(&window->engine) ?:
		       start_log(window, &window->engine.target, &window->tasks);
}

static int add_to_log(struct task_log *log, const struct perf_event_header *record)
{
	struct perf_event_header header = *record;

	/* We ask for no build ids, so this mark is left over from a listener that does. */
	if (header.type == PERF_RECORD_MMAP2)
		header.misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
	buf__add(&log->records, &header, sizeof(header));
	buf__add(&log->records, record + 1, header.size - sizeof(header));
	return log->records.err;
}

int window__add_task_record(struct window *window, const struct perf_event_header *record)
{
	int err = add_to_log(&window->tasks, record);

	return err || !window->next_tasks.since ? err : add_to_log(&window->next_tasks, record);
}

int window__roll_tasks(struct window *window)
{
	u64 oldest = window->kept.items->number;

	if (window->next_tasks.since && window->next_tasks.since <= oldest) {
		buf__deinit(&window->tasks.records);
		window->tasks = window->next_tasks;
		window->next_tasks = (struct task_log){};
	}
	if (window->next_tasks.since || window->tasks.since >= oldest)
		return 0;

	/* By now the target may have children that it does not list. */
	return start_log(window, NULL, &window->next_tasks);
}
