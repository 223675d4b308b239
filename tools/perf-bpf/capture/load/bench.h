/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Times the programs of one object, or of two side by side. The machine's speed wanders, so the two and
 * an empty program take turns run by run, on the same input. All of these say why they fail.
 */
#ifndef PERF_BPF_CAPTURE_LOAD_BENCH_H
#define PERF_BPF_CAPTURE_LOAD_BENCH_H

#include "capture/load/map-data.h"
#include "capture/load/packets.h"
#include "env/timings.h"

/* The caller fills in the first group of fields, and owns them. */
struct bench {
	struct user_object *objects;
	u32 nr_objects;
	struct map_data maps;
	struct packets packets;
	struct buf context;
	u64 nsec; /* for all of it, unless loading takes longer */

	struct timings timings;
};

/*
 * Fills in @timings. The calling thread stays on its CPU afterwards, and if it may, in an empty network
 * namespace, since a helper such as bpf_clone_redirect() really sends the packet.
 */
int bench__run(struct bench *bench);

/* For a recording: loads object @index afresh, with its maps filled. */
int bench__load(struct bench *bench, u32 index);

/* Runs each of its timed programs on the next few packets. @turn counts the calls. */
int bench__exercise(struct bench *bench, u32 index, u64 turn);

#endif
