// SPDX-License-Identifier: GPL-2.0-only
/* Where each process says that its jitdumps are. */
#include "machine/timeline.h"

/* A process has one for each runtime in it. */
#define MAX_MARKERS 64

int timeline__add_jit_marker(struct timeline *timeline, const struct mmap_record *mmap)
{
	struct jit_marker marker = { NULL, mmap->inode, timeline->now,
				     jitdump_path__pid(mmap->path) };
	struct jit_marker *last = NULL, *copy;
	u32 nr = 0;

	if (!marker.own_pid)
		return 0;
	marker.path = strpool__intern(&timeline->strings, mmap->path);

	for (struct jit_marker *known = hash_index__find_u64(&timeline->jit_markers, mmap->pid);
	     known; known = known->next) {
		if ((known->path == marker.path && known->inode == marker.inode) ||
		    ++nr == MAX_MARKERS)
			return 0;
		last = known;
	}

	copy = marker.path ? arena__copy(&timeline->arena, &marker, sizeof(marker)) : NULL;
	if (!copy)
		return -ENOMEM;
	timeline->nr_jit_markers++;
	if (!last)
		return hash_index__add_u64(&timeline->jit_markers, mmap->pid, copy);
	last->next = copy;
	return 0;
}
