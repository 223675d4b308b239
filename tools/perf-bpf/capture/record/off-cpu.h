/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * record --off-cpu: how long threads sleep, and where. A BPF program on sched_switch adds up the
 * sleeps of each thread and user stack. Each drain turns those sums into samples of the event
 * offcpu-time, whose periods are nanoseconds. Unlike perf's, the samples have true times, and are in
 * the file before the recording ends.
 *
 *	off_cpu__add_event()	before the events are opened
 *	off_cpu__new()		after that, and before they are described
 *	off_cpu__start()
 *	off_cpu__drain()	before each drain of the rings
 *	off_cpu__stop()
 *
 * The last three, off_cpu__switch() and off_cpu__delete() do nothing for NULL.
 */
#ifndef PERF_BPF_CAPTURE_RECORD_OFF_CPU_H
#define PERF_BPF_CAPTURE_RECORD_OFF_CPU_H

#include "capture/record/engine.h"
#include "capture/scriptlet/follower.h"
#include "format/off-cpu-event.h"

struct off_cpu;

/* It also chooses the clock of all samples, unless the user has. */
int off_cpu__add_event(struct engine_opts *opts);

/* Delete it after a failure too. @engine must outlive it, and @sink gets the samples. */
int off_cpu__new(struct off_cpu **off_cpu, struct engine *engine, const struct follower *follower,
		 struct engine_sink sink);
void off_cpu__delete(struct off_cpu *off_cpu);

int off_cpu__start(struct off_cpu *off_cpu);
int off_cpu__drain(struct off_cpu *off_cpu);

/* Sleep is left out while it is off. It does nothing if @name is that of another event. */
int off_cpu__switch(struct off_cpu *off_cpu, const char *name, bool on);

/* Ends the sleeps that are still going on, and says what was dropped. */
int off_cpu__stop(struct off_cpu *off_cpu);

#endif
