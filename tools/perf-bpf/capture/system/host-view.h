/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a container can hide of its host. Each "why" is NULL if all of that thing is in sight, and
 * otherwise the end of a sentence: the cause, a semicolon and the fix.
 */
#ifndef PERF_BPF_CAPTURE_SYSTEM_HOST_VIEW_H
#define PERF_BPF_CAPTURE_SYSTEM_HOST_VIEW_H

const char *host_view__why_no_processes(void);
const char *host_view__why_no_network(void);
const char *host_view__why_no_cgroups(void);
const char *host_view__why_no_pins(void);

/*
 * Makes /proc give the host's paths for cgroups, to this thread and those that it starts, if it may.
 * Kubernetes has no setting for that.
 */
void host_view__join_cgroups(void);

#endif
