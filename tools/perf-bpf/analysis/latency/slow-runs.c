// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/latency/slow-runs.h"

/* The helper that takes the sample, our program, the trampoline, and the timed program's entry. */
#define MAX_OWN_FRAMES 6

static const struct frame *frame_at(const struct profile *profile, const struct stack *stack,
				    u32 index)
{
	return index < stack->key.depth ? profile__frame(profile, stack->frames[index]) : NULL;
}

static bool is_in_kernel(const struct frame *frame)
{
	return frame && frame->cpumode == PERF_RECORD_MISC_KERNEL;
}

/* A trampoline that is jumped to, rather than called, leaves no frame of the timed program. */
static u32 count_own_frames(const struct profile *profile, const struct sampled_run *run)
{
	const struct frame *frame;
	u32 nr = 0;

	for (u32 i = 0;
	     i < MAX_OWN_FRAMES && is_in_kernel(frame = frame_at(profile, run->stack, i)); i++) {
		if (frame->place.prog && frame->place.prog->info.id == run->run.prog_id)
			return i + 1;
		if (frame->place.prog && !nr)
			nr = i + 1 + is_in_kernel(frame_at(profile, run->stack, i + 1));
	}
	return nr;
}

static int add_name(struct sampled_run *run, const struct place *place)
{
	return array__push(&run->callers, place->symbol ?: "[unknown]");
}

static int add_direct_caller(const struct profile *profile, struct sampled_run *run)
{
	const struct recording *recording = &profile->recording;
	struct span valid = { 0, U64_MAX };
	const struct mapping *mapping = address_space__find(&recording->session.timeline.kernel,
							    run->run.caller, run->stack->first,
							    &valid);
	struct place place;

	return symbolizer__name(recording->symbolizer, mapping__locate(mapping, run->run.caller), &place) ?:
		       add_name(run, &place);
}

static int name_callers(const struct profile *profile, struct sampled_run *run)
{
	u32 index = count_own_frames(profile, run);
	const struct frame *frame = frame_at(profile, run->stack, index);
	int err = 0;

	if (run->run.caller && !(frame && frame->ip == run->run.caller))
		err = add_direct_caller(profile, run);
	if (!is_in_kernel(frame))
		err = err ?: array__push(&run->callers, LOST_FRAMES);

	while (!err && (frame = frame_at(profile, run->stack, index++)))
		err = add_name(run, &frame->place);
	return err;
}

static int compare_runs(const void *left, const void *right)
{
	const struct slow_run *a = left, *b = right;

	return compare(b->nsec, a->nsec) ?: compare(a->ended_at, b->ended_at);
}

int sampled_runs__find(sampled_runs *runs, const struct profile *profile, u32 id, u32 most)
{
	array__for_each(entry, &profile->stacks) {
		struct sampled_run found = { .stack = *entry };

		if (found.stack->payload->size < sizeof(found.run))
			continue;
		memcpy(&found.run, found.stack->payload->raw, sizeof(found.run));
		if (found.run.prog_id == id && array__push(runs, found))
			return -ENOMEM;
	}
	array__sort(runs, compare_runs);
	runs->nr = min(runs->nr, (size_t)most);

	array__for_each(run, runs) {
		run->cgroup = timeline__cgroup(&profile->recording.session.timeline,
					       run->stack->origin->cgroup);
		if (name_callers(profile, run))
			return -ENOMEM;
	}
	return 0;
}

void sampled_runs__deinit(sampled_runs *runs)
{
	array__for_each(run, runs)
		array__deinit(&run->callers);
	array__deinit(runs);
}
