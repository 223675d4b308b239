// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of the window's processes and cgroups, which say who pays. Following every fork would
 * cost too much over days, so we look up only the processes that are sampled.
 */
#include <stdio.h>

#include "capture/record/window-state.h"
#include "capture/synth/cgroups.h"
#include "capture/synth/synth.h"
#include "capture/system/kernfs.h"

/* Cgroups come and go. When the records of new ones have grown by this much, we list them afresh. */
#define MAX_NEW_CGROUP_BYTES (256 * KiB)

int window__list_cgroups(struct window *window)
{
	const struct event *event = engine__first_event(&window->engine);
	int err = 0;

	window->cgroup_records.len = window->container_facts.len = 0;
	if (event__has(event, PERF_SAMPLE_CGROUP))
		err = synthesize_cgroups(event, &window->cgroup_records, &window->container_facts);
	window->max_cgroup_bytes = window->cgroup_records.len + MAX_NEW_CGROUP_BYTES;
	return err;
}

int window__add_cgroup(struct window *window, const struct perf_event_header *raw)
{
	struct sideband record;

	if (window->cgroup_records.len > window->max_cgroup_bytes)
		return window__list_cgroups(window);
	if (!sideband__parse(&record, &window->engine.env.events, (const u8 *)raw, raw->size))
		return 0;

	record.id = (struct sample_id){};
	synthesize(&record, engine__first_event(&window->engine), &window->cgroup_records);
	containers__name("", record.cgroup.path, &window->container_facts);
	return window->cgroup_records.err ?: window->container_facts.err;
}

int window__name_process(struct window *window, u32 pid)
{
	struct sideband record = { PERF_RECORD_COMM, .comm = { pid, pid } };
	int is_new = pid ? id_set__add(&window->current.pids, pid) : 0;
	char path[32], text[32];

	if (is_new <= 0)
		return is_new;
	snprintf(path, sizeof(path), "/proc/%u/comm", pid);
	record.comm.name = read_proc_field(path, "", text, sizeof(text));
	if (record.comm.name)
		synthesize(&record, engine__first_event(&window->engine), &window->current.names);
	return window->current.names.err;
}
