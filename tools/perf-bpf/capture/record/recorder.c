// SPDX-License-Identifier: GPL-2.0-only
/* Setting a recorder up, and taking it down. */
#include <sys/eventfd.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/record/recorder-state.h"
#include "capture/system/privilege.h"

void record_opts__deinit(struct record_opts *opts)
{
	engine_opts__deinit(&opts->engine);
	event_specs__deinit(&opts->switch_output.events);
	word_list__deinit(&opts->progs);
	scriptlet_specs__deinit(&opts->scriptlets);
	id_list__deinit(&opts->ignored_pids);
}

bool record_opts__use_stdout(const struct record_opts *opts)
{
	return opts->output_fd <= 0 && opts->output &&
	       (streq(opts->output, "-") || streq(opts->output, "/dev/stdout"));
}

static bool any_overwrites(const struct engine_opts *opts)
{
	array__for_each(spec, &opts->events.all) {
		if (spec->attr.write_backward)
			return true;
	}
	return opts->sampling.overwrites;
}

static const char *conflict_with_threads(const struct record_opts *opts)
{
	if (record_opts__use_stdout(opts))
		return "a pipe";
	if (record_opts__dates_files(opts))
		return opts->is_dated ? "--timestamp-filename" : "--switch-output";
	if (any_overwrites(&opts->engine))
		return "--overwrite";
	if (opts->engine.sampling.per_thread)
		return "--per-thread";
	if (opts->progs.words.nr)
		return "--prog";
	return opts->scriptlets.all.nr ? "scriptlets" : NULL;
}

int record_opts__check(const struct record_opts *opts)
{
	if (opts->measures_off_cpu && any_overwrites(&opts->engine))
		return pr_fail(-EINVAL, "--off-cpu writes all the time; leave out --overwrite");
	if (opts->max_size && any_overwrites(&opts->engine))
		return pr_fail(-EINVAL,
			       "--max-size would cut whole CPUs from a snapshot; limit --overwrite with -m and --switch-max-files");
	if (opts->threads && conflict_with_threads(opts))
		return pr_fail(-EINVAL, "--threads does not go with %s; choose one",
			       conflict_with_threads(opts));
	if (opts->engine.inventory.run_stats == RUN_STATS_FULL_TIME &&
	    any_overwrites(&opts->engine))
		return pr_fail(-EINVAL,
			       "run statistics would cover more time than a snapshot; leave out --run-stats or --overwrite");
	if (opts->engine.no_build_ids && (opts->saves_all_files || opts->engine.ids_in_mappings))
		return pr_fail(-EINVAL, "-B records no build ids; leave it out, or --buildid-%s",
			       opts->saves_all_files ? "all" : "mmap");
	if (record_opts__dates_files(opts) &&
	    (record_opts__use_stdout(opts) || opts->output_fd > 0))
		return pr_fail(-EINVAL, "%s needs files; use -o FILE",
			       opts->is_dated ? "--timestamp-filename" : "--switch-output");
	if (opts->switch_output.max_files && !switch_opts__any(&opts->switch_output))
		return pr_fail(-EINVAL, "--switch-max-files needs --switch-output; add that");
	if (opts->progs.words.nr && opts->engine.no_bpf_event)
		return pr_fail(-EINVAL, "--prog needs BPF events; leave out --no-bpf-event");
	if (opts->engine.inventory.run_stats == RUN_STATS_FULL_TIME &&
	    (opts->engine.no_bpf_event || opts->writer.no_notes))
		return pr_fail(-EINVAL,
			       "run statistics go in notes about BPF programs; leave out %s",
			       opts->engine.no_bpf_event ? "--no-bpf-event" : "--no-notes");
	return 0;
}

static int check_filter_privilege(void)
{
	struct privilege privilege = privilege__probe();

	if (!bpf__may_list_progs())
		return 0;
	return pr_fail(-EPERM, "--prog cannot find programs: %s",
		       privilege__why_no_programs(&privilege));
}

static bool needs_follower(const struct record_opts *opts)
{
	return opts->needs_follower || opts->scriptlets.all.nr || opts->measures_off_cpu;
}

static int check_tracing_privilege(void)
{
	struct privilege privilege = privilege__probe();
	const char *why = privilege__why_no_tracing(&privilege);

	return why ? pr_fail(-EPERM, "%s", why) : 0;
}

static int load_scriptlets(struct recorder *recorder)
{
	struct follower_opts follow = {
		.target = &recorder->engine.target,
		.ignored_pids = &recorder->opts->ignored_pids,
		.workload = recorder->workload.pid,
		.no_inherit = recorder->opts->engine.sampling.no_inherit,
	};
	int err;

	if (!needs_follower(recorder->opts))
		return 0;
	err = follower__start(&recorder->follower, &follow);
	if (err)
		return err;
	return scriptlets__load(&recorder->scriptlets, recorder->follower, follow.target,
				&recorder->engine.fds);
}

static int follow_files(struct recorder *recorder)
{
	const struct record_opts *opts = recorder->opts;
	int err;

	if (opts->engine.no_build_ids) {
		build_ids__init_off(&recorder->build_ids, &recorder->engine.env);
		return 0;
	}
	err = build_ids__init(&recorder->build_ids, &recorder->engine.env);
	recorder->build_ids.are_in_records = opts->engine.ids_in_mappings;
	if (err || !opts->cache_size)
		return err;

	err = file_saver__new(&recorder->saver, &recorder->build_ids, opts->cache_size);

	/* By the time of a snapshot, a command may be gone. */
	if (!err && (opts->saves_all_files || (engine__overwrites(&recorder->engine) &&
					       recorder->engine.target.is_workload)))
		file_saver__want_all(recorder->saver);
	return err;
}

static int set_up(struct recorder *recorder, struct record_opts *opts)
{
	bool takes_usr2 = opts->switch_output.on_signal || opts->switch_output.events.all.nr ||
			  any_overwrites(&opts->engine);
	struct engine *engine = &recorder->engine;
	int err = record_opts__check(opts);

	if (!err && needs_follower(opts))
		err = check_tracing_privilege();
	err = err   ?:
		      scriptlets__open(&recorder->scriptlets, &opts->scriptlets,
				       &opts->engine.events);

	if (!err && opts->measures_off_cpu)
		err = off_cpu__add_event(&opts->engine);

	/* Early, while there is one thread and little to copy. */
	if (!err && opts->command && opts->command[0])
		err = workload__prepare(&recorder->workload, opts->command,
					record_opts__use_stdout(opts));
	err = err ?: signals__catch_terminating(&recorder->signals, takes_usr2 ? SIGUSR2 : 0);
	err = err ?: control__open(&recorder->control, &opts->control);

	opts->engine.sampling.is_delayed = opts->control.is_delayed;
	opts->engine.leaves_samples = opts->threads;
	opts->engine.no_inventory = opts->writer.no_notes;
	err = err ?: engine__open(engine, &opts->engine, recorder->workload.pid);
	err = err ?: load_scriptlets(recorder);
	if (!err && opts->measures_off_cpu)
		err = off_cpu__new(&recorder->off_cpu, engine, recorder->follower,
				   recorder__sink(recorder));
	if (!err && opts->progs.words.nr)
		err = check_filter_privilege();
	err = err   ?:
		      trigger__open(&recorder->trigger, &opts->switch_output.events,
				    &opts->engine.sampling, &engine->target);
	err = err ?: engine__listen(engine);
	if (!err && opts->threads)
		err = parts__new(&recorder->parts, recorder);
	if (!err && engine__follows_bpf(engine))
		err = prog_filter__init(&recorder->filter, &opts->progs);
	return err ?: follow_files(recorder);
}

int recorder__open(struct recorder **result, struct record_opts *opts)
{
	struct recorder *recorder = malloc(sizeof(*recorder));

	*result = recorder;
	if (!recorder)
		return -ENOMEM;
	*recorder = (struct recorder){
		.opts = opts,
		.own_pid = getpid(),
		.workload = NO_WORKLOAD,
		.stop = eventfd(0, EFD_CLOEXEC),
		.signals = NO_SIGNALS,
		.control = NO_CONTROL,
	};
	return recorder->stop < 0 ? last_error() : set_up(recorder, opts);
}

void recorder__delete(struct recorder *recorder)
{
	if (!recorder)
		return;

	scriptlets__close(&recorder->scriptlets);
	off_cpu__delete(recorder->off_cpu);
	follower__delete(recorder->follower);

	parts__delete(recorder->parts);
	trigger__close(&recorder->trigger);
	record_file__delete(recorder->file);
	record_file__delete(recorder->next_file);
	word_list__deinit(&recorder->archived);
	prog_filter__deinit(&recorder->filter);
	file_saver__delete(recorder->saver);
	buf__deinit(&recorder->mappings);
	build_ids__deinit(&recorder->build_ids);
	engine__close(&recorder->engine);

	/* In this order, so that a signal can end the wait for a command that will not end. */
	signals__release(&recorder->signals);
	workload__deinit(&recorder->workload);
	control__close(&recorder->control);
	close_fd(&recorder->stop);
	free(recorder);
}

void recorder__stop(struct recorder *recorder)
{
	eventfd_write(recorder->stop, 1);
}

const struct event_fds *recorder__fds(const struct recorder *recorder)
{
	return &recorder->engine.fds;
}

const struct follower *recorder__follower(const struct recorder *recorder)
{
	return recorder->follower;
}

struct scriptlets *recorder__scriptlets(struct recorder *recorder)
{
	return &recorder->scriptlets;
}
