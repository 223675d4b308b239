/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies one mapped file into the cache, with its debug file. Nothing here prints. */
#ifndef PERF_BPF_CAPTURE_FILES_COPY_H
#define PERF_BPF_CAPTURE_FILES_COPY_H

#include <stdatomic.h>

#include "capture/files/store.h"
#include "capture/synth/file-finder.h"

struct copy_job {
	struct found_file file;

	/* The root in which to look for a debug file, and the rights for both. */
	struct access access;

	char *path;
	struct build_id id; /* may be a stand-in */
	bool is_id_taken; /* a trusted file has the same, so this one must not get perf's link */
	atomic_bool is_cancelled;
};

void copy_job__delete(struct copy_job *job);

/*
 * Returns 0 if the cache has the file now. Beside the errors of store.h, it gives -EACCES if the process
 * could not read the file, -ESTALE if that has changed, -EEXIST if the cache has had another file with the
 * same path and id, and -ECANCELED.
 */
int copy_job__run(struct copy_job *job, struct store *store);

#endif
