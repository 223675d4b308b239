// SPDX-License-Identifier: GPL-2.0-only
/* Setting a recorder up, and taking it down. */
#include <sys/eventfd.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/record/recorder-state.h"
#include "capture/synth/host.h"
#include "capture/system/privilege.h"
#include "capture/system/tracefs.h"

/* Each ring gets its share of the budget, within these. The least is what perf takes. */
#define RING_BUDGET (64 * MiB)
#define LEAST_RING (512 * KiB)
#define MOST_RING (2 * MiB)

void record_opts__deinit(struct record_opts *opts)
{
	event_specs__deinit(&opts->events);
	target_opts__deinit(&opts->target);
	word_list__deinit(&opts->progs);
	scriptlet_specs__deinit(&opts->scriptlets);
	id_list__deinit(&opts->ignored_pids);
}

bool record_opts__use_stdout(const struct record_opts *opts)
{
	return opts->output_fd <= 0 && opts->output &&
	       (streq(opts->output, "-") || streq(opts->output, "/dev/stdout"));
}

static int check_opts(const struct record_opts *opts)
{
	if (switch_opts__any(&opts->switch_output) &&
	    (record_opts__use_stdout(opts) || opts->output_fd > 0))
		return pr_fail(-EINVAL, "--switch-output needs files; use -o FILE");
	if (opts->switch_output.max_files && !switch_opts__any(&opts->switch_output))
		return pr_fail(-EINVAL, "--switch-max-files needs --switch-output; add that");
	if (opts->progs.words.nr && opts->no_bpf_event)
		return pr_fail(-EINVAL, "--prog needs BPF events; leave out --no-bpf-event");
	if (opts->inventory.run_stats && (opts->no_bpf_event || opts->writer.no_notes))
		return pr_fail(-EINVAL,
			       "run statistics go in notes about BPF programs; leave out %s",
			       opts->no_bpf_event ? "--no-bpf-event" : "--no-notes");
	return 0;
}

static size_t default_ring_size(const struct recorder *recorder)
{
	size_t size = MOST_RING;

	array__for_each(spec, &recorder->opts->events.all) {
		if (spec->attr.sample_stack_user || attr__is_bpf_output(&spec->attr))
			size = 4 * MOST_RING;
	}
	while (size > LEAST_RING && size * recorder->wide_target.cpus.ids.nr > RING_BUDGET)
		size /= 2;
	return size;
}

static int open_events(struct recorder *recorder)
{
	struct record_opts *opts = recorder->opts;
	int err;

	err = event_fds__open(&recorder->fds, &opts->events, &recorder->target);
	err = err ?: sampling__add_tracker(&recorder->tracker, &opts->events, !opts->no_code);
	err = err ?: target__widen(&recorder->wide_target, &recorder->target);
	if (err)
		return err;
	return event_fds__open(&recorder->tracker_fds, &recorder->tracker, &recorder->wide_target);
}

/* After the side-band thread has its rings, since these take all that we may lock. */
static int map_rings(struct recorder *recorder)
{
	u64 given = recorder->opts->ring_size;
	int err = rings__map(&recorder->rings, &recorder->tracker_fds,
			     given ?: default_ring_size(recorder), given);

	return err ?: rings__share(&recorder->rings, &recorder->fds);
}

static int list_event(struct recorder *recorder, const struct event_spec *spec)
{
	struct event_list *events = &recorder->env.events;
	union full_attr full = spec->full_attr;
	struct event *event;
	int err;

	if (!events->all.nr) {
		attr__add_tracking(&full.attr, &recorder->tracker.all.items[0].attr);
		full.attr.ksymbol = full.attr.bpf_event = !recorder->opts->no_bpf_event;
	}
	err = event_list__add(events, &full, &event) ?: event__set_name(event, spec->name);
	if (err)
		return err;

	event->nr_members = spec->nr_members;
	event->group_name = spec->group_name ? strdup(spec->group_name) : NULL;
	return spec->group_name && !event->group_name ? -ENOMEM : 0;
}

/* The tracker is spec 0 of its own list, so its ids go to the first event, and so its records. */
static int list_ids(struct event_list *events, const struct event_fds *fds)
{
	int err = 0;

	array__for_each(fd, &fds->all)
		err = err ?: event_list__add_id(events, events->all.items[fd->spec], fd->id);
	return err;
}

static int describe_events(struct recorder *recorder)
{
	struct word_list tracepoints __cleanup(word_list__deinit) = {};
	struct perf_env *env = &recorder->env;
	int err = 0;

	array__for_each(spec, &recorder->opts->events.all) {
		err = err ?: list_event(recorder, spec);
		if (!err && spec->tracepoint && !word_list__has(&tracepoints, spec->tracepoint))
			err = word_list__add(&tracepoints, spec->tracepoint,
					     strlen(spec->tracepoint));
	}
	err = err ?: list_ids(&env->events, &recorder->fds);
	err = err ?: list_ids(&env->events, &recorder->tracker_fds);
	if (!err && tracepoints.words.nr)
		err = tracefs__describe(&tracepoints, &env->sections[FEATURE_TRACING_DATA]);
	return err;
}

static int watch_bpf(struct recorder *recorder)
{
	const struct record_opts *opts = recorder->opts;
	struct privilege privilege = privilege__probe();
	struct bpf_watch_opts watch = {
		.capture = opts->bpf_capture,
		.event = recorder->env.events.all.items[0],
		.fallback = &recorder->wide_target,
	};
	int err;

	if (opts->progs.words.nr && bpf__may_list_progs())
		return pr_fail(-EPERM, "--prog cannot find programs: %s",
			       privilege__why_no_programs(&privilege));

	if (!recorder__samples_kernel(recorder) &&
	    !privilege__may_sample(&privilege, ACCESS_KERNEL)) {
		pr_warn("sampling user space only, and so no BPF program: %s",
			privilege__why_no_sampling(&privilege, ACCESS_KERNEL));
		return 0;
	}
	if (opts->no_bpf_event)
		return 0;
	err = prog_filter__init(&recorder->filter, &opts->progs);
	return err ?: bpf_watch__start(&recorder->watch, &watch);
}

static bool needs_follower(const struct record_opts *opts)
{
	return opts->needs_follower || opts->scriptlets.all.nr;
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
		.target = &recorder->target,
		.ignored_pids = &recorder->opts->ignored_pids,
		.workload = recorder->workload.pid,
		.no_inherit = recorder->opts->sampling.no_inherit,
	};
	int err;

	if (!needs_follower(recorder->opts))
		return 0;
	err = follower__start(&recorder->follower, &follow);
	if (err)
		return err;
	return scriptlets__load(&recorder->scriptlets, recorder->follower, follow.target,
				&recorder->fds);
}

static int set_up(struct recorder *recorder, struct record_opts *opts)
{
	int switch_signal = opts->switch_output.on_signal ? SIGUSR2 : 0;
	int err = check_opts(opts);

	if (!err && needs_follower(opts))
		err = check_tracing_privilege();
	err = err ?: scriptlets__open(&recorder->scriptlets, &opts->scriptlets, &opts->events);

	/* Early, while there is one thread and little to copy. */
	if (!err && opts->command && opts->command[0])
		err = workload__prepare(&recorder->workload, opts->command,
					record_opts__use_stdout(opts));
	err = err ?: interrupts__hold(&recorder->interrupts, switch_signal);
	err = err ?: target__init(&recorder->target, &opts->target, recorder->workload.pid);
	err = err ?: sampling__configure(&opts->events, &opts->sampling, &recorder->target);
	if (err)
		return err;

	if (!opts->no_code)
		kernel_symbols__start(&recorder->symbols,
				      opts->sampling.sample_type & PERF_SAMPLE_ADDR);
	err = open_events(recorder);
	err = err ?: load_scriptlets(recorder);
	err = err ?: describe_events(recorder);
	err = err ?: watch_bpf(recorder);
	err = err ?: map_rings(recorder);
	err = err ?: perf_env__describe_host(&recorder->env);
	return err ?: build_ids__init(&recorder->build_ids, &recorder->env);
}

int recorder__open(struct recorder **result, struct record_opts *opts)
{
	struct recorder *recorder = malloc(sizeof(*recorder));

	*result = recorder;
	if (!recorder)
		return -ENOMEM;
	*recorder = (struct recorder){
		.opts = opts,
		.workload = NO_WORKLOAD,
		.stop = eventfd(0, EFD_CLOEXEC),
		.interrupts = NO_INTERRUPTS,
	};
	return recorder->stop < 0 ? last_error() : set_up(recorder, opts);
}

void recorder__delete(struct recorder *recorder)
{
	if (!recorder)
		return;

	bpf_watch__delete(recorder->watch);
	inventory__delete(recorder->inventory);
	scriptlets__close(&recorder->scriptlets);
	follower__delete(recorder->follower);
	event_fds__close(&recorder->fds);
	rings__unmap(&recorder->rings);
	event_fds__close(&recorder->tracker_fds);
	event_specs__deinit(&recorder->tracker);

	record_file__delete(recorder->file);
	record_file__delete(recorder->next_file);
	word_list__deinit(&recorder->archived);
	prog_filter__deinit(&recorder->filter);
	build_ids__deinit(&recorder->build_ids);
	kernel_symbols__deinit(&recorder->symbols);
	perf_env__deinit(&recorder->env);
	target__deinit(&recorder->wide_target);
	target__deinit(&recorder->target);

	/* In this order, so that a signal can end the wait for a command that will not end. */
	interrupts__release(&recorder->interrupts);
	workload__deinit(&recorder->workload);
	close_fd(&recorder->stop);
	free(recorder);
}

void recorder__stop(struct recorder *recorder)
{
	eventfd_write(recorder->stop, 1);
}

const struct event_fds *recorder__fds(const struct recorder *recorder)
{
	return &recorder->fds;
}

const struct follower *recorder__follower(const struct recorder *recorder)
{
	return recorder->follower;
}

struct scriptlets *recorder__scriptlets(struct recorder *recorder)
{
	return &recorder->scriptlets;
}
