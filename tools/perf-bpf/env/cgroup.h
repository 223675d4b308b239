/* SPDX-License-Identifier: GPL-2.0-only */
/* What a cgroup's path says about its container and its Kubernetes pod. */
#ifndef PERF_BPF_ENV_CGROUP_H
#define PERF_BPF_ENV_CGROUP_H

#include "base/types.h"

#define CONTAINER_ID_LEN 64
#define POD_UID_LEN 36

/* Each is "" if the path has none. */
struct cgroup_ids {
	char container[CONTAINER_ID_LEN + 1];
	char pod[POD_UID_LEN + 1];
};

/*
 * Knows the paths of Docker, containerd, CRI-O, podman and the kubelet, with the cgroupfs and the
 * systemd driver. With containers inside containers it takes the innermost.
 */
struct cgroup_ids cgroup__ids(const char *path);

#endif
