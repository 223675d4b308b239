/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The build ids of the files that processes map, read as they map them.
 *
 * The kernel offers to do this (attr.build_id), but most versions then mark the same record as
 * having one for every other listener too, which breaks a perf that is running beside us.
 */
#ifndef PERF_BPF_CAPTURE_SYNTH_BUILD_IDS_H
#define PERF_BPF_CAPTURE_SYNTH_BUILD_IDS_H

#include "env/env.h"
#include "format/sideband.h"

struct build_ids {
	struct perf_env *env;
	int proc; /* negative if there is no procfs for us */
	struct hash_index files;
	struct arena arena;
};

int build_ids__init(struct build_ids *ids, struct perf_env *env);
void build_ids__deinit(struct build_ids *ids);

/*
 * Puts the id of the file in the MMAP2 @record into the env. If another file has had that path, as
 * happens with containers and upgrades, the id goes into @record instead.
 */
int build_ids__identify(struct build_ids *ids, struct sideband *record);

#endif
