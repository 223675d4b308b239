// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/switches.h"

#include <sys/stat.h>

#include "base/log.h"
#include "machine/session.h"

struct finder {
	struct switches *switches;
	struct session *session;
};

static bool is_named(const struct event *event, const char *name)
{
	return name && streq(event->name, name);
}

static int add_slice(void *ctx, struct slice slice)
{
	const struct finder *finder = ctx;
	struct switches *switches = finder->switches;

	for (const struct record_ref *ref = slice.refs; ref < slice.refs + slice.nr; ref++) {
		size_t nr = switches->spans.nr;
		bool is_on = nr && switches->spans.items[nr - 1].until == U64_MAX;
		const char *awaited = is_on ? switches->off : switches->on;

		if (!ref->event || !is_named(session__event(finder->session, ref), awaited))
			continue;
		if (is_on)
			switches->spans.items[nr - 1].until = ref->when + switches->are_shown;
		else if (array__push(&switches->spans,
				     (struct span){ ref->when + !switches->are_shown, U64_MAX }))
			return -ENOMEM;
	}
	return 0;
}

static int check_event(const struct event_list *events, const char *name)
{
	array__for_each(event, &events->all) {
		if (is_named(*event, name) && event__has(*event, PERF_SAMPLE_TIME))
			return 0;
	}
	if (!name)
		return 0;
	return pr_fail(-EINVAL,
		       "the recording has no event '%s' with times to switch at; --stats lists its events",
		       name);
}

int switches__find(struct switches *switches, struct source source)
{
	struct session session;
	struct finder finder = { switches, &session };
	const struct visitor visitor = {
		.reading.in_time_order = true,
		.ctx = &finder,
		.commit = add_slice,
		.tells_of_losses = true,
	};
	struct stat st;
	int err;

	switches->spans.nr = 0;
	if (!switches__are_set(switches))
		return 0;
	if (!source.path || (!stat(source.path, &st) && !S_ISREG(st.st_mode)))
		return pr_fail(-EINVAL,
			       "--switch-on and --switch-off read the recording twice; save it to a file first");
	if (!switches->on && array__push(&switches->spans, ALL_TIME))
		return -ENOMEM;

	err = session__open(&session, source, 1) ?: session__run(&session, &visitor);
	err = err ?: check_event(&session.env.events, switches->on);
	err = err ?: check_event(&session.env.events, switches->off);
	session__close(&session);
	return err;
}

static int compare_with_span(const void *key, const void *item)
{
	const struct span *span = item;
	u64 time = *(const u64 *)key;

	return time < span->from ? -1 : time >= span->until;
}

bool switches__are_on(const struct switches *switches, u64 time)
{
	return switches->spans.nr && bsearch(&time, switches->spans.items, switches->spans.nr,
					     sizeof(struct span), compare_with_span);
}
