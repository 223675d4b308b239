/* SPDX-License-Identifier: GPL-2.0-only */
/* Events that are open: a descriptor for each event on each CPU and thread of a target. */
#ifndef PERF_BPF_CAPTURE_EVENT_FDS_H
#define PERF_BPF_CAPTURE_EVENT_FDS_H

#include "capture/event/spec.h"
#include "capture/system/target.h"

struct event_fd {
	int fd;
	u32 spec; /* its index */
	u32 cpu;
	u32 tid;
	bool is_backward; /* it needs a ring that is overwritten */
	u64 id;
};

/* When zeroed, it is empty. */
struct event_fds {
	ARRAY(struct event_fd) all;
};

/*
 * Where the kernel will not have an event as it is, this settles for the next best, as perf does:
 * cpu-clock for cycles, less precision, user space alone. It changes @specs to match.
 */
int event_fds__open(struct event_fds *fds, struct event_specs *specs, const struct target *target);

/* Likewise, but prints no error, and leaves nothing open after one. */
int event_fds__try_open(struct event_fds *fds, struct event_specs *specs,
			const struct target *target);
void event_fds__close(struct event_fds *fds);

/*
 * Adds to @subset those of @fds that write in that direction, on @cpus unless that is NULL. They stay
 * @fds's, so free only the array.
 */
int event_fds__select(struct event_fds *subset, const struct event_fds *fds, bool is_backward,
		      const struct id_list *cpus);

static inline void event_fds__forget(struct event_fds *subset)
{
	array__deinit(&subset->all);
}

int event_fds__enable(const struct event_fds *fds);
int event_fds__disable(const struct event_fds *fds);

/* Those called @name, or all if it is NULL. Returns -ENOENT, silently, if none has that name. */
int event_fds__switch(const struct event_fds *fds, const struct event_specs *specs,
		      const char *name, bool on);

/* Puts the descriptors of the event with that index into a BPF_MAP_TYPE_PERF_EVENT_ARRAY. */
int event_fds__connect(const struct event_fds *fds, u32 event, int map);

/* How many records found no room in their ring, if the kernel keeps count. */
u64 event_fds__count_lost(const struct event_fds *fds, const struct event_specs *specs);

#endif
