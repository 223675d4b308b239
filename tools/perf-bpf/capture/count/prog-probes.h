/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pair of our programs, fentry and fexit, around each run of another. Open and set up the object, and
 * then load and attach it here. Its programs must be called perf_bpf_enter and perf_bpf_leave.
 */
#ifndef PERF_BPF_CAPTURE_COUNT_PROG_PROBES_H
#define PERF_BPF_CAPTURE_COUNT_PROG_PROBES_H

#include <bpf/libbpf.h>

#include "base/buf.h"

#define WHY_PROG_HAS_NO_BTF "fentry needs BTF, and it was loaded without"

/* When zeroed, it is closed. */
struct prog_probes {
	struct bpf_object *object;
	struct bpf_link *entry, *exit;
	bool lacks_helper; /* that is why loading failed */
};

/* These two say which step failed in @why, and print nothing. @func is the program's name in BTF. */
int prog_probes__load(struct prog_probes *probes, int prog, const char *func, struct buf *why);
int prog_probes__attach(struct prog_probes *probes, struct buf *why);

/* Leaves the maps, so that they can still be read. */
void prog_probes__detach(struct prog_probes *probes);
void prog_probes__close(struct prog_probes *probes);

static inline struct bpf_map *prog_probes__map(const struct prog_probes *probes, const char *name)
{
	return bpf_object__find_map_by_name(probes->object, name);
}

#endif
