/* SPDX-License-Identifier: GPL-2.0-only */
/* The scriptlets of one recording, and the events through which their output comes. */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_SCRIPTLETS_H
#define PERF_BPF_CAPTURE_SCRIPTLET_SCRIPTLETS_H

#include "base/id-set.h"
#include "capture/event/fds.h"
#include "capture/scriptlet/follower.h"
#include "capture/scriptlet/scriptlet.h"
#include "env/env.h"
#include "env/map-dump.h"

struct channel {
	const struct scriptlet *scriptlet;
	struct bpf_map *map;
	u32 event; /* its index among the specs */
};

/* When zeroed, it is none, on which each step does nothing. The steps are in their order. */
struct scriptlets {
	ARRAY(struct scriptlet) all;
	ARRAY(struct channel) channels;
	struct perf_env env; /* with their BTF, which names the fields of what they emit */
	bool are_attached;

	const struct follower *follower;
	struct id_set unfiltered; /* the events that get the output of all threads */
};

/* Adds the bpf-output events that they need to @events, and adapts those that are there. */
int scriptlets__open(struct scriptlets *scriptlets, const struct scriptlet_specs *specs,
		     struct event_specs *events);
int scriptlets__load(struct scriptlets *scriptlets, const struct follower *follower,
		     const struct target *target, const struct event_fds *fds);

/* Does nothing the second time. */
int scriptlets__attach(struct scriptlets *scriptlets);
void scriptlets__detach(struct scriptlets *scriptlets);
void scriptlets__close(struct scriptlets *scriptlets);

/* Whether a sample of the event with that index is the output of a thread that is no target. */
static inline bool scriptlets__hide(const struct scriptlets *scriptlets, u32 event, u32 tid)
{
	return unlikely(scriptlets->unfiltered.nr) && id_set__has(&scriptlets->unfiltered, event) &&
	       follower__ignores(scriptlets->follower, tid);
}

/* The lines that never got as far as a ring, and the runs that the kernel skipped. */
u64 scriptlets__count_dropped(const struct scriptlets *scriptlets);

/* maps.c: calls @fn with the contents of each map that the user declared. */
int scriptlets__read_maps(const struct scriptlets *scriptlets, map_dump_fn fn, void *ctx);

/*
 * channels.c: connects each perf event array to a bpf-output event, and adds the events that are
 * missing.
 */
int scriptlets__wire(struct scriptlets *scriptlets, struct event_specs *events);

/* Whether @map is the one that <perf-bpf.h> prints to, and so has only the targets' output. */
bool scriptlet__is_stdout(const struct scriptlet *scriptlet, const struct bpf_map *map);

/* For any BPF program's output. It is opened on whole CPUs, since it cannot be inherited. */
struct event_spec *event_specs__add_output(struct event_specs *events, const char *name);

#endif
