/* SPDX-License-Identifier: GPL-2.0-only */
/* What it takes to name the cgroup of a sample, which has only its id. */
#ifndef PERF_BPF_CAPTURE_SYNTH_CGROUPS_H
#define PERF_BPF_CAPTURE_SYNTH_CGROUPS_H

#include "format/sideband.h"

/* Adds a PERF_RECORD_CGROUP for each cgroup that exists to @records, and their names to @facts. */
int synthesize_cgroups(const struct event *event, struct buf *records, struct buf *facts);

/*
 * If the cgroup at @path is a container's or a pod's, adds the names that this node's files have for
 * them to @facts. It asks no daemon and no API server. @root stands for /, and is "" but in tests.
 */
void containers__name(const char *root, const char *path, struct buf *facts);

/* -ENOENT if containers are running, and none of them can be named. */
int containers__check_names(void);

#endif
