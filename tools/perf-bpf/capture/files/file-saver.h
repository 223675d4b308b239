/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Saves the files that a report will need in perf's build-id cache, while their processes still run. Those
 * are the ELF files of each process that has a sample in user code; an idle process costs no copy.
 *
 * The records of a round come in no order across CPUs, so the saver only notes them, and acts at the end
 * of the round. For one thread at a time. Functions that return an int return 0 or a negative errno.
 */
#ifndef PERF_BPF_CAPTURE_FILES_FILE_SAVER_H
#define PERF_BPF_CAPTURE_FILES_FILE_SAVER_H

#include "capture/synth/build-ids.h"

#define DEFAULT_CACHE_SIZE (1 * GiB)

struct file_saver;

/* It listens to @ids, which must outlive it. @limit is the most that our part of the cache may hold. */
int file_saver__new(struct file_saver **saver, struct build_ids *ids, u64 limit);

/* From now on, every process counts as sampled. */
void file_saver__want_all(struct file_saver *saver);

/* Waits a little for the last copies. */
void file_saver__delete(struct file_saver *saver);

/* For a sample that has an address in user code. */
int file_saver__add_sample(struct file_saver *saver, u32 pid);

/* For FORK, COMM and EXIT records. */
int file_saver__add_task(struct file_saver *saver, const struct sideband *record);

/* Call it once the round's mappings have been identified. */
int file_saver__end_round(struct file_saver *saver);

#endif
