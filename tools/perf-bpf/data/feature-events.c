// SPDX-License-Identifier: GPL-2.0-only
/* The features that name and group the events. */
#include "data/feature-ops.h"
#include "format/attr.h"

#define ANONYMOUS_GROUP "{anon_group}"

u32 events__attr_size(const struct event_list *events)
{
	u32 size = 0;

	array__for_each(event, &events->all)
		size = max(size, attr__smallest_size(&(*event)->full_attr));
	return size;
}

/* The attrs are repeats: only the names are new. */
int read_event_desc(struct cursor *in, struct perf_env *env)
{
	u32 nr, attr_size, nr_ids;

	if (!cursor__u32(in, &nr) || !cursor__u32(in, &attr_size))
		return cursor__fail(in, "event list runs past its section");

	for (u32 i = 0; i < nr; i++) {
		struct event *event = NULL;
		const char *name;
		const void *ids;

		if (!cursor__skip(in, attr_size) || !cursor__u32(in, &nr_ids) ||
		    !feature__read_string(in, &name) ||
		    !cursor__array(in, nr_ids, sizeof(u64), &ids))
			return cursor__fail(in, "event runs past its section");

		if (nr_ids)
			event = event_list__find(&env->events, load_u64(ids, in->swap));
		if (!event && nr == env->events.all.nr)
			event = env->events.all.items[i];
		if (event && *name && event__set_name(event, name))
			return -ENOMEM;
	}
	return 0;
}

bool write_event_desc(const struct perf_env *env, struct buf *out)
{
	u32 attr_size = events__attr_size(&env->events);

	buf__u32(out, env->events.all.nr);
	buf__u32(out, attr_size);
	array__for_each(each, &env->events.all) {
		const struct event *event = *each;

		attr__write(&event->full_attr, attr_size, out);
		buf__u32(out, event->ids.nr);
		feature__write_string(event->name, out);
		buf__add(out, event->ids.items, event->ids.nr * sizeof(u64));
	}
	return env->events.all.nr;
}

void print_event_desc(const struct perf_env *env, struct cursor *in __unused_arg, struct buf *out)
{
	array__for_each(each, &env->events.all) {
		const struct event *event = *each;

		buf__textf(out, "# event : name = %s, ", event->name);
		array__for_each(id, &event->ids)
			buf__printf(out, id == event->ids.items ? ", id = { %llu" : ", %llu", *id);
		if (event->ids.nr)
			buf__puts(out, " }");
		attr__print(&event->full_attr, out);
		buf__putc(out, '\n');
	}
}

int read_group_desc(struct cursor *in, struct perf_env *env)
{
	u32 nr, leader, nr_members;
	const char *name;

	if (!cursor__u32(in, &nr))
		return cursor__fail(in, "group list runs past its section");

	while (nr--) {
		struct event *event;

		if (!feature__read_string(in, &name) || !cursor__u32(in, &leader) ||
		    !cursor__u32(in, &nr_members))
			return cursor__fail(in, "group runs past its section");
		if (leader >= env->events.all.nr || nr_members > env->events.all.nr - leader)
			return cursor__fail(in, "group has events that do not exist");

		event = env->events.all.items[leader];
		event->nr_members = nr_members;
		free(take_pointer(event->group_name));
		if (streq(name, ANONYMOUS_GROUP))
			continue;
		event->group_name = strdup(name);
		if (!event->group_name)
			return -ENOMEM;
	}
	return 0;
}

bool write_group_desc(const struct perf_env *env, struct buf *out)
{
	u32 nr = 0;

	array__for_each(event, &env->events.all)
		nr += (*event)->nr_members > 1;

	buf__u32(out, nr);
	array__for_each(event, &env->events.all) {
		if ((*event)->nr_members <= 1)
			continue;
		feature__write_string((*event)->group_name ?: ANONYMOUS_GROUP, out);
		buf__u32(out, (*event)->index);
		buf__u32(out, (*event)->nr_members);
	}
	return nr;
}

void print_group_desc(const struct perf_env *env, struct cursor *in __unused_arg, struct buf *out)
{
	array__for_each(leader, &env->events.all) {
		if ((*leader)->nr_members <= 1)
			continue;
		buf__textf(out, "# group: %s", (*leader)->group_name ?: "");
		for (u32 i = 0; i < (*leader)->nr_members; i++)
			buf__textf(out, "%c%s", i ? ',' : '{', leader[i]->name);
		buf__puts(out, "}\n");
	}
}
