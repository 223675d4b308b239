// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/event-choice.h"

#include "base/log.h"

static bool has_name(const struct event *event, const char *name)
{
	size_t len = strlen(name);

	return starts_with(event->name, name) && strchr(":/", event->name[len]);
}

static u32 count_sampled(const struct profile *profile)
{
	u32 nr = 0;

	array__for_each(total, &profile->totals)
		nr += total->all.samples > 0;
	return nr;
}

static u32 first_in_bpf(const struct profile *profile)
{
	u32 first = U32_MAX;

	array__for_each(entry, &profile->stacks) {
		const struct stack *stack = *entry;

		for (u32 i = 0; stack->key.event < first && i < stack->key.depth; i++) {
			if (frame__is_in_prog(profile__frame(profile, stack->frames[i])))
				first = stack->key.event;
		}
	}
	return first;
}

static const struct event *first_sampled(const struct profile *profile, const char *name)
{
	const struct event *found = NULL;

	for (u32 i = 0; i < profile->totals.nr; i++) {
		const struct event *event = profile__event(profile, i);

		if (!profile->totals.items[i].all.samples)
			continue;
		if (!name || streq(event->name, name))
			return event;
		if (!found && has_name(event, name))
			found = event;
	}
	return found;
}

static const char *list_sampled(const struct profile *profile, struct buf *names)
{
	for (u32 i = 0; i < profile->totals.nr; i++) {
		if (profile->totals.items[i].all.samples)
			buf__printf(names, "%s%s", names->len ? ", " : "",
				    profile__event(profile, i)->name);
	}
	return buf__string(names);
}

int event_choice__init(struct event_choice *choice, struct profile *profile, const char *name)
{
	const char *input = recording__name(&profile->recording);
	struct buf names __autobuf = {};
	bool has_others = false;
	u32 in_bpf;

	*choice = (struct event_choice){ profile, first_sampled(profile, name) };
	if (!profile->totals.nr)
		return pr_fail(-ENOENT, "%s has no events; record again", input);
	if (!choice->event && first_sampled(profile, NULL))
		return pr_fail(-ENOENT, "%s has no samples of %s; choose from: %s", input, name,
			       list_sampled(profile, &names));

	in_bpf = name || count_sampled(profile) < 2 ? U32_MAX : first_in_bpf(profile);
	if (in_bpf != U32_MAX || !choice->event)
		choice->event = profile__event(profile, choice->event ? in_bpf : 0);
	choice->joins_cores = !name;

	for (u32 i = 0; i < profile->totals.nr; i++) {
		if (event_choice__has(choice, i))
			cost__add(&choice->whole, profile->totals.items[i].all);
		else
			has_others |= profile->totals.items[i].all.samples > 0;
	}
	if (has_others && !name)
		pr_info("showing %s of %s; -e chooses from: %s", choice->event->name, input,
			list_sampled(profile, &names));
	return 0;
}

const char *event_choice__input(const struct event_choice *choice)
{
	return base_name(recording__name(&choice->profile->recording));
}

/* A name may have modifiers, and a tracepoint's number differs from boot to boot. */
bool event__is_like(const struct event *a, const struct event *b)
{
	if (streq(a->name, b->name))
		return true;
	return a->attr.type != PERF_TYPE_TRACEPOINT && a->attr.type == b->attr.type &&
	       a->attr.config == b->attr.config;
}
