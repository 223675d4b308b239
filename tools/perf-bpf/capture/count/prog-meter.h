/* SPDX-License-Identifier: GPL-2.0-only */
/* A pair of programs, fentry and fexit, that reads events around each run of another. */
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
#include "base/buf.h"

/* When zeroed, it is closed. */
struct prog_meter {
	struct bpf_object *object;
	struct bpf_link *entry, *exit;
	struct meter_config config;
	bool lacks_helper; /* that is why loading failed */
};

/* These two say which step failed in @why, and print nothing. */
int prog_meter__load(struct prog_meter *meter, int prog, const char *func, u32 nr_events,
		     struct buf *why);
int prog_meter__attach(struct prog_meter *meter, struct buf *why);
void prog_meter__close(struct prog_meter *meter);

int prog_meter__set_event(const struct prog_meter *meter, u32 event, u32 cpu, int fd);

/* Each fills in config.nr_cpus items. */
int prog_meter__read_runs(const struct prog_meter *meter, u64 *by_cpu);
int prog_meter__read_event(const struct prog_meter *meter, u32 event, struct meter_slot *by_cpu);
#endif

#endif
