/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads events around each run of a program. */
#ifndef PERF_BPF_CAPTURE_COUNT_PROG_METER_H
#define PERF_BPF_CAPTURE_COUNT_PROG_METER_H

#include <linux/bpf.h>

#define METER_MAX_EVENTS 64

struct meter_config {
	__u32 nr_events;
	__u32 nr_cpus;
};

/* One event on one CPU. */
struct meter_slot {
	struct bpf_perf_event_value start, sum;
	__u64 has_start;
};

#ifndef __bpf__
#include "capture/count/prog-probes.h"

/* When zeroed, it is closed. */
struct prog_meter {
	struct prog_probes probes;
	struct meter_config config;
};

/* As prog_probes__load(). Attach and close @meter->probes as any others. */
int prog_meter__load(struct prog_meter *meter, int prog, const char *func, u32 nr_events,
		     struct buf *why);

int prog_meter__set_event(const struct prog_meter *meter, u32 event, u32 cpu, int fd);

/* Each fills in config.nr_cpus items. */
int prog_meter__read_runs(const struct prog_meter *meter, u64 *by_cpu);
int prog_meter__read_event(const struct prog_meter *meter, u32 event, struct meter_slot *by_cpu);
#endif

#endif
