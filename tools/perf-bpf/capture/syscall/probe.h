/* SPDX-License-Identifier: GPL-2.0-only */
/* The BPF programs that watch the system calls of a recorder's target. */
#ifndef PERF_BPF_CAPTURE_SYSCALL_PROBE_H
#define PERF_BPF_CAPTURE_SYSCALL_PROBE_H

#include "capture/record/recorder.h"
#include "format/syscalls.h"

/* When zeroed, it is closed. */
struct syscall_probe {
	struct bpf_object *object;
	struct bpf_link *on_entry, *on_exit;
};

/*
 * Describes the wanted ones among @calls, and sends their records to the recorder's bpf-output
 * event with the index @event. It attaches the scriptlets too. Close it after a failure as well.
 */
int syscall_probe__start(struct syscall_probe *probe, struct syscalls *calls,
			 struct recorder *recorder, u32 event);
void syscall_probe__close(struct syscall_probe *probe);

/* How often the kernel did not run a program because it was running already. */
u64 syscall_probe__count_missed(const struct syscall_probe *probe);

#endif
