/* SPDX-License-Identifier: GPL-2.0-only */
/* Scriptlets as users write them after -e: "hello.c", or "./x.o/map:channel.event=evt/". */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_SPEC_H
#define PERF_BPF_CAPTURE_SCRIPTLET_SPEC_H

#include "base/arena.h"
#include "capture/scriptlet/compiler.h"

/* The samples that are written to @map go to the bpf-output event named @event. */
struct wire {
	const char *map;
	const char *event;
};

struct scriptlet_spec {
	const char *path;
	ARRAY(struct wire) wires;
};

/* When zeroed, it is none. */
struct scriptlet_specs {
	ARRAY(struct scriptlet_spec) all;
	struct compiler_opts compiler;
	struct arena arena;
};

void scriptlet_specs__deinit(struct scriptlet_specs *specs);

/* Refuses options for scriptlets where there is none. */
int scriptlet_specs__check(const struct scriptlet_specs *specs, bool prints_maps);

/* Gets one item of a list that is no scriptlet, and may change it. */
typedef int (*other_event_fn)(void *ctx, char *item);

/* Adds the scriptlets of a list with commas between its items. */
int scriptlet_specs__parse(struct scriptlet_specs *specs, const char *list, other_event_fn other,
			   void *ctx);

#endif
