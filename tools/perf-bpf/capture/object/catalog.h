/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Remembers which BPF objects each file holds, and their functions' names. So a loader's executable is
 * read once however many programs it loads, and only an object that may match is read again. For one
 * thread at a time, and nothing here prints.
 */
#ifndef PERF_BPF_CAPTURE_OBJECT_CATALOG_H
#define PERF_BPF_CAPTURE_OBJECT_CATALOG_H

#include "symbol/bpf/bpf-inlines.h"

/* When zeroed, it is empty. */
struct catalog {
	struct hash_index index; /* of @files, by device, inode, size and time of change */
	ARRAY(struct cataloged_file *) files;

	/* A loader's programs come one after another, so the last object stays open. */
	struct bpf_object_file open;
	const struct cataloged_object *open_object;
};

void catalog__deinit(struct catalog *catalog);

/* Frees the open object. Call it when there is no more work for now. */
void catalog__rest(struct catalog *catalog);

/* One file to look in. */
struct candidate {
	int fd;
	const char *path; /* for people */
	bool is_loaders; /* the loader had it or named it, so damage to it is worth a warning */

	/*
	 * If set, an executable or a library is searched for embedded objects. The paths in it that end
	 * in ".o" are added here.
	 */
	struct word_list *mentioned;
};

/* Offers @search the objects in a file. One that cannot be read is skipped. Returns 0 or -ENOMEM. */
int catalog__offer(struct catalog *catalog, const struct candidate *candidate,
		   struct inlines_search *search);

#endif
