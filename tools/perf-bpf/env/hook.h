/* SPDX-License-Identifier: GPL-2.0-only */
/* The kinds of program and of hook, and what follows from where a program is attached. */
#ifndef PERF_BPF_ENV_HOOK_H
#define PERF_BPF_ENV_HOOK_H

#include "env/facts.h"

struct type_name {
	char text[32];
};

/* The kernel's names, as bpftool has them, or "type 99" for a number that is newer than we are. */
struct type_name prog_type__name(u32 type);
struct type_name map_type__name(u32 type);

/* NULL for a number that is newer than we are. */
const char *attach_type__name(u32 type);

/* Likewise, but NULL too for a hook that is not a cgroup's. */
const char *cgroup_hook__name(u32 attach_type);

/* "xdp eth0 (netns blue)". The text is the recording's, and has not been disarmed. */
void attach_point__print(const struct attach_point *point, struct buf *out);

/*
 * Whether the kernel is known to call this hook with interrupts off, where only an NMI can sample
 * it. This is worked out here and not saved, so that old recordings gain from a better list.
 */
bool attach_point__has_irqs_off(const struct attach_point *point);

/* Whether it is on a system call tracepoint, and so costs something even if it never runs. */
bool prog_facts__slows_syscalls(const struct prog_facts *prog);

/* Whether any of its hooks has interrupts off. @prog may be NULL. */
bool prog_facts__has_irqs_off(const struct prog_facts *prog);

#endif
