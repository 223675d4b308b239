/* SPDX-License-Identifier: GPL-2.0-only */
/* Events as users write them after -e, in perf's syntax. */
#ifndef PERF_BPF_CAPTURE_EVENT_SPEC_H
#define PERF_BPF_CAPTURE_EVENT_SPEC_H

#include "base/parse.h"
#include "capture/event/sample-filter.h"
#include "format/abi.h"

#define MAX_PRECISION 3 /* :ppp */

enum call_graph_mode {
	CALL_GRAPH_UNSET,
	CALL_GRAPH_NONE,
	CALL_GRAPH_KERNEL,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_LBR,
};

struct call_graph {
	enum call_graph_mode mode;
	u32 stack_size; /* bytes to copy for DWARF; 0 for the default */
	u32 max_depth; /* 0 for the kernel's limit */
};

/* "dwarf,16384". Returns 0 or -EINVAL, and prints nothing. */
int call_graph__parse(struct call_graph *call_graph, const char *text);

struct event_spec {
	union {
		struct perf_event_attr attr; /* only what the text says: no sample_type, for one */
		union full_attr full_attr;
	};
	char *name;
	char *tracepoint; /* "sched/sched_switch", if it was given as one */
	char *filter; /* for a tracepoint */
	struct sample_filter sample_filter; /* for any other */
	struct id_list cpus; /* where its PMU counts; empty if anywhere */
	struct call_graph call_graph;

	/* Members of a group follow their leader, which alone has the last two. */
	bool is_member;
	u32 nr_members; /* with itself */
	char *group_name;

	bool has_level; /* :u, :k or :h */
	bool wants_max_precision; /* :P */
	bool reads_counters; /* :S */
	bool uses_bpf; /* :b */
	bool is_weak; /* :W */
	bool no_inherit;
	bool has_overwrite_term, has_branch_term; /* which then win over the options */
	bool excludes_self; /* the recorder drops its own samples */
	bool is_cpu_wide; /* whichever threads the target has */
	bool is_default; /* the user did not ask for it */
};

/* When zeroed, it is empty. */
struct event_specs {
	ARRAY(struct event_spec) all;
	size_t last_added; /* the first of those that the last text stood for */

	/* Folders that stand in for this machine's, if not NULL. */
	const char *pmu_root, *tracefs_root;
};

void event_specs__deinit(struct event_specs *specs);

/* The length of the first item of such a list: up to a comma outside braces and slashes. */
size_t event_text__item_length(const char *list);

/* Adds the events of "cycles:u,{cpu/event=0x3c/,sched:*}". After an error it has added none. */
int event_specs__parse(struct event_specs *specs, const char *text);

/*
 * Appends an event and returns it, or NULL when out of memory. Pointers to the others become
 * invalid.
 */
struct event_spec *event_specs__add(struct event_specs *specs, const char *name, u32 type,
				    u64 config);

/* Drops all but the first @nr. */
void event_specs__truncate(struct event_specs *specs, size_t nr);

static inline void event_spec__exclude_kernel(struct event_spec *spec)
{
	spec->has_level = true;
	spec->attr.exclude_kernel = spec->attr.exclude_hv = true;
}

/* --all-user and --all-kernel. When zeroed, each event keeps its own modifiers. */
struct event_levels {
	bool all_user, all_kernel;
};

/* Call it once all events are there, the default ones too. */
int event_specs__set_levels(struct event_specs *specs, const struct event_levels *levels);

int event_spec__rename(struct event_spec *spec, const char *fmt, ...) __printf(2, 3);

#endif
