// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/profile.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/profile/branches.h"
#include "analysis/profile/prune.h"
#include "analysis/profile/tally.h"
#include "analysis/profile/unnamed.h"
#include "base/log.h"
#include "base/pages.h"

#define ITEMS_PER_TASK 8192

void profile_opts__deinit(struct profile_opts *opts)
{
	word_list__deinit(&opts->inputs);
	filter__deinit(&opts->filter);
	word_list__deinit(&opts->recording.symbols.bpf_objects);
}

const char *profile_opts__input(const struct profile_opts *opts, size_t index)
{
	struct stat st;

	if (index < opts->inputs.words.nr)
		return opts->inputs.words.items[index];
	return !fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode) ? "-" : "perf.data";
}

static unsigned int details_for(const struct profile_opts *opts)
{
	const struct filter *filter = &opts->filter;

	return opts->details | (filter->comms.words.nr ? BY_COMM : 0) |
	       (filter->pids.ids.nr ? BY_PID : 0) | (filter->tids.ids.nr ? BY_TID : 0) |
	       (filter->progs.words.nr ? BY_CHAIN : 0);
}

static const char *name_thread(struct profile *profile, u32 tid, const struct profile_opts *opts)
{
	struct timeline *timeline = &profile->recording.session.timeline;
	const char *late = opts->takes_late_comms ? timeline__late_comm(timeline, tid) : NULL;
	char name[16];

	snprintf(name, sizeof(name), ":%d", (int)tid);
	return late ?: strpool__intern(&timeline->strings, name);
}

enum frame_verdict {
	IS_WANTED_PLACE = 1 << 0,
	IS_WANTED_PROG = 1 << 1,
};

static u8 *judge_frames(const struct profile *profile, const struct profile_opts *opts)
{
	u8 *verdicts = calloc(profile__nr_frames(profile) + 1, 1);

	if (verdicts && !filter__looks_at_code(&opts->filter))
		return memset(verdicts, IS_WANTED_PLACE | IS_WANTED_PROG,
			      profile__nr_frames(profile));

	for (size_t id = 0; verdicts && id < profile__nr_frames(profile); id++) {
		const struct frame *frame = profile__frame(profile, id);

		if (opts->keeps_all_places || filter__has_place(&opts->filter, &frame->place))
			verdicts[id] |= IS_WANTED_PLACE;
		if (filter__has_prog(&opts->filter, profile__env(profile), frame, &frame->place))
			verdicts[id] |= IS_WANTED_PROG;
	}
	return verdicts;
}

static bool is_wanted(const struct profile *profile, const struct stack *stack,
		      const struct filter *filter, const u8 *verdicts)
{
	const struct place *billed = stack->origin ? stack->origin->billed_place : NULL;

	if (!filter__has_thread(filter, stack->key.pid, stack->key.tid, stack->key.comm) ||
	    !(verdicts[stack->frames[0]] & IS_WANTED_PLACE))
		return false;

	for (u32 i = 0; i < stack->key.depth; i++) {
		if (verdicts[stack->frames[i]] & IS_WANTED_PROG)
			return true;
	}
	return billed && filter__has_prog(filter, profile__env(profile), &(struct frame){}, billed);
}

static int sift_stacks(struct profile *profile, const struct profile_opts *opts)
{
	unsigned int details = details_for(opts);
	u8 *verdicts __autofree = judge_frames(profile, opts);
	size_t kept = 0;

	if (!verdicts)
		return -ENOMEM;
	while (profile->totals.nr < profile__env(profile)->events.all.nr) {
		if (array__push(&profile->totals, (struct event_total){}))
			return -ENOMEM;
	}

	array__for_each(entry, &profile->stacks) {
		struct stack *stack = *entry;
		struct event_total *total = &profile->totals.items[stack->key.event];

		if ((details & BY_COMM) && !stack->key.comm) {
			stack->key.comm = name_thread(profile, stack->key.tid, opts);
			if (!stack->key.comm)
				return -ENOMEM;
		}

		cost__add(&total->all, stack->cost);
		if (is_wanted(profile, stack, &opts->filter, verdicts)) {
			cost__add(&total->kept, stack->cost);
			profile->stacks.items[kept++] = stack;
		}
	}
	profile->stacks.nr = kept;
	return 0;
}

int profile__load(struct profile **result, struct source source, struct profile_opts *opts)
{
	struct profile *profile = calloc(1, sizeof(*profile));
	int err;

	if (!profile)
		return -ENOMEM;
	err = recording__open(&profile->recording, source, &opts->recording);
	err = err ?: switches__find(&opts->filter.switches, source);
	err = err ?: filter__prepare(&opts->filter, profile__env(profile));
	if (opts->details & BY_BRANCH)
		err = err ?: profile__tally_branches(profile, opts, details_for(opts));
	else
		err = err ?: profile__tally(profile, opts, details_for(opts));
	if (!err)
		err = frame_table__name(&profile->recording.frames,
					profile->recording.session.workers);
	if (!err && (opts->details & BY_CPU))
		err = topology__read(&profile->topology, profile__env(profile));
	if (!err && opts->before_filters)
		err = opts->before_filters(profile);
	err = err ?: profile__prune(profile, opts);
	err = err ?: sift_stacks(profile, opts);
	profile->has_all_samples = !filter__narrows(&opts->filter);
	if (err)
		profile__delete(profile);
	else
		*result = profile;
	return err;
}

void profile__delete(struct profile *profile)
{
	if (!profile)
		return;
	topology__deinit(&profile->topology);
	array__deinit(&profile->totals);
	array__deinit(&profile->stacks);
	arena__deinit(&profile->arena);
	recording__close(&profile->recording);
	free(profile);
}

static bool has_samples_in(const struct profile *profile, char *selector)
{
	const struct filter filter = { .progs.words = { &selector, 1 } };

	for (size_t id = 0; id < profile__nr_frames(profile); id++) {
		const struct frame *frame = profile__frame(profile, id);

		if (filter__has_prog(&filter, profile__env(profile), frame, &frame->place))
			return true;
	}
	return false;
}

/*
 * Warns of each name in a filter that matched nothing. With several names, a mistyped one would
 * otherwise go unnoticed.
 */
static void warn_of_idle_selectors(const struct profiles *profiles, const struct word_list *progs)
{
	for (size_t i = 0; progs->words.nr > 1 && i < progs->words.nr; i++) {
		bool is_sampled = false;

		array__for_each(profile, &profiles->all)
			is_sampled = is_sampled || has_samples_in(*profile, progs->words.items[i]);
		if (!is_sampled)
			pr_warn("--prog %s matches no sample; 'perf bpf progs --all' lists the programs",
				progs->words.items[i]);
	}
}

int profiles__load(struct profiles *profiles, struct profile_opts *opts)
{
	size_t nr = max(opts->inputs.words.nr, 1);
	int err = array__reserve(&profiles->all, nr);

	for (size_t i = 0; !err && i < nr; i++) {
		err = profile__load(&profiles->all.items[i],
				    source__of_path(profile_opts__input(opts, i)), opts);
		profiles->all.nr += !err;
	}
	if (!err)
		warn_of_idle_selectors(profiles, &opts->filter.progs);
	return err;
}

void profiles__deinit(struct profiles *profiles)
{
	array__for_each(profile, &profiles->all)
		profile__delete(*profile);
	array__deinit(&profiles->all);
}

int profiles__verdict(const struct profiles *profiles)
{
	int err = 0;

	array__for_each(profile, &profiles->all)
		err = err ?: profile__verdict(*profile);
	return err;
}

struct unnamed_count {
	const struct profile *profile;
	const struct dso *
		*dsos; /* by frame id, so that the walk over the stacks need not touch frames */
	struct unnamed by_worker[MAX_WORKERS];
};

static int find_unnamed(void *ctx, size_t task, __unused_arg unsigned int worker)
{
	const struct unnamed_count *count = ctx;
	struct task_items ids = items_of_task(profile__nr_frames(count->profile), ITEMS_PER_TASK,
					      task);

	for (size_t id = ids.first; id < ids.end; id++) {
		const struct frame *frame = profile__frame(count->profile, id);

		count->dsos[id] = frame->place.symbol ? NULL : frame->at.dso;
	}
	return 0;
}

static int count_unnamed(void *ctx, size_t task, unsigned int worker)
{
	struct unnamed_count *count = ctx;
	const stack_list *stacks = &count->profile->stacks;
	struct task_items items = items_of_task(stacks->nr, ITEMS_PER_TASK, task);
	struct unnamed unnamed = count->by_worker[worker];
	int err = 0;

	for (size_t at = items.first; !err && at < items.end; at++) {
		const struct stack *stack = stacks->items[at];

		unnamed__add_samples(&unnamed, stack->cost.samples);
		for (u32 i = 0; !err && i < stack->key.depth; i++) {
			const struct dso *dso = count->dsos[stack->frames[i]];

			err = dso ? unnamed__add_frame(&unnamed, dso) : 0;
		}
	}

	/* Only now, since its neighbours are on the same cache line. */
	count->by_worker[worker] = unnamed;
	return err;
}

static int tell_of_unnamed_frames(struct profile *profile)
{
	struct workers *workers = profile->recording.session.workers;
	size_t nr_frames = profile__nr_frames(profile);
	const struct dso **dsos __autofree = alloc_pages((nr_frames + 1) * sizeof(void *));
	struct unnamed unnamed __cleanup(unnamed__deinit) = {};
	struct unnamed_count count = { profile, dsos };
	int err = dsos ? 0 : -ENOMEM;

	if (!err)
		err = workers__run(workers, nr_tasks_for(nr_frames, ITEMS_PER_TASK), find_unnamed,
				   &count);
	if (!err)
		err = workers__run(workers, nr_tasks_for(profile->stacks.nr, ITEMS_PER_TASK),
				   count_unnamed, &count);
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		err = err ?: unnamed__merge(&unnamed, &count.by_worker[i]);
		unnamed__deinit(&count.by_worker[i]);
	}
	if (!err)
		unnamed__tell(&unnamed, &profile->recording);
	return err;
}

int profiles__tell_of_unnamed(const struct profiles *profiles)
{
	int err = 0;

	array__for_each(profile, &profiles->all)
		err = err ?: tell_of_unnamed_frames(*profile);
	return err;
}
