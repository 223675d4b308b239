/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The build ids of the files that processes map, read as they map them.
 *
 * The kernel offers to do this (attr.build_id), but most versions then mark the same record as
 * having one for every other listener too, which breaks a perf that is running beside us.
 */
#ifndef PERF_BPF_CAPTURE_SYNTH_BUILD_IDS_H
#define PERF_BPF_CAPTURE_SYNTH_BUILD_IDS_H

#include "capture/synth/file-finder.h"
#include "env/env.h"

/* Is told of each mapping of code from an ELF file. @id may be a stand-in. */
struct mapping_listener {
	void *ctx; /* NULL if there is none */
	int (*mapped)(void *ctx, const struct mmap_record *mmap, const struct build_id *id,
		      bool is_trusted);
};

struct build_ids {
	struct perf_env *env;
	int proc; /* negative if there is no procfs for us */
	struct file_finder finder;
	struct mapping_listener listener;
	bool is_off;
	bool are_in_records; /* all of them, and none in the env */

	struct hash_index files;
	struct arena arena;

	u64 round; /* a file is looked at again in each, since it may have been overwritten */
	u64 record_time, wall_time; /* one moment, by the records' clock and by the files' */
	u64 nr_missed; /* mappings of code whose file could not be opened */
};

int build_ids__init(struct build_ids *ids, struct perf_env *env);
void build_ids__init_off(struct build_ids *ids, struct perf_env *env); /* it will read none */
void build_ids__deinit(struct build_ids *ids);

/* Call it before each batch of records. @newest is the time of the latest record so far, or 0. */
void build_ids__begin_round(struct build_ids *ids, u64 newest);

/*
 * Puts the id of the file in the MMAP2 @record into the env. If the path does not stand for that file
 * alone, as happens with containers and upgrades, the id goes into @record instead.
 */
int build_ids__identify(struct build_ids *ids, struct sideband *record);

#endif
