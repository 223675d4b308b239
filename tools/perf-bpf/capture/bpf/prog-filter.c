// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf/prog-filter.h"

#include <stdio.h>

#include "base/log.h"
#include "capture/bpf/info.h"
#include "env/select.h"
#include "format/record.h"
#include "format/sideband.h"

static int add_pinned(struct prog_filter *filter, const char *path)
{
	char text[16];
	u32 id;
	int err = bpf__pinned_prog(path, &id);

	if (err == -EINVAL)
		return pr_fail(err, "%s is no program or link; name one that is", path);
	if (err)
		return pr_fail(err, "cannot open %s: %s; 'perf bpf progs' shows what is pinned",
			       path, strerror(-err));
	return word_list__add(&filter->selectors, text, snprintf(text, sizeof(text), "%u", id));
}

int prog_filter__init(struct prog_filter *filter, const struct word_list *selectors)
{
	int err = 0;

	array__for_each(selector, &selectors->words) {
		if (!err && strchr(*selector, '/'))
			err = add_pinned(filter, *selector);
		else if (!err)
			err = word_list__add(&filter->selectors, *selector, strlen(*selector));
	}
	return err;
}

void prog_filter__deinit(struct prog_filter *filter)
{
	word_list__deinit(&filter->selectors);
	array__deinit(&filter->ranges);
}

static int load(struct prog_filter *filter, const struct perf_env *env, u32 id, u64 time)
{
	const struct prog *prog = perf_env__find_prog(env, id);

	if (!prog || !prog__is_selected(prog, env, &filter->selectors))
		return 0;
	array__for_each(range, &filter->ranges) {
		if (range->prog_id == id)
			return 0;
	}

	filter->has_matched = true;
	for (u32 i = 0; i < prog__nr_funcs(prog); i++) {
		struct prog_func func = prog__func(prog, i);
		struct prog_range range = { func.addr, func.addr + func.len, time, U64_MAX, id };

		if (array__push(&filter->ranges, range))
			return -ENOMEM;
	}
	return 0;
}

static void unload(struct prog_filter *filter, u32 id, u64 time)
{
	array__for_each(range, &filter->ranges) {
		if (range->prog_id == id)
			range->until = time;
	}
}

static int follow(struct prog_filter *filter, const struct bpf_updates *updates,
		  const struct event_list *events, u16 type)
{
	struct sideband record;
	int err = 0;

	for (size_t at = 0, size; !err && at < updates->records.len; at += size) {
		const u8 *data = (u8 *)updates->records.data + at;

		size = record__header(data, false).size;
		if (!sideband__parse(&record, events, data, size) ||
		    record.type != PERF_RECORD_BPF_EVENT || record.bpf.type != type)
			continue;
		if (type == PERF_BPF_EVENT_PROG_LOAD)
			err = load(filter, &updates->env, record.bpf.id, record.id.time);
		else
			unload(filter, record.bpf.id, record.id.time);
	}
	return err;
}

/* Records are read one CPU after another, so a program's unload may come before its load. */
int prog_filter__learn(struct prog_filter *filter, const struct bpf_updates *updates,
		       const struct event_list *events)
{
	int err;

	if (!prog_filter__is_on(filter))
		return 0;
	err = follow(filter, updates, events, PERF_BPF_EVENT_PROG_LOAD);
	return err ?: follow(filter, updates, events, PERF_BPF_EVENT_PROG_UNLOAD);
}

void prog_filter__end_round(struct prog_filter *filter)
{
	size_t kept = 0;

	array__for_each(range, &filter->ranges) {
		if (range->until == U64_MAX || !range->idle_rounds++)
			filter->ranges.items[kept++] = *range;
	}
	filter->ranges.nr = kept;
}

static bool is_chosen(const struct prog_filter *filter, u64 addr, u64 time)
{
	array__for_each(range, &filter->ranges) {
		if (addr >= range->start && addr < range->end && time >= range->from &&
		    time <= range->until)
			return true;
	}
	return false;
}

bool prog_filter__keeps(struct prog_filter *filter, const struct sample *sample)
{
	bool is_kept = is_chosen(filter, sample->ip, sample->time);

	for (u32 i = 0; !is_kept && i < sample->chain.nr; i++)
		is_kept = is_chosen(filter, words__at(sample->chain, i), sample->time);
	filter->has_kept |= is_kept;
	return is_kept;
}
