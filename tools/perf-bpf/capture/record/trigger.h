/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of --switch-output-event. We want only to hear that one occurred, and record none. */
#ifndef PERF_BPF_CAPTURE_RECORD_TRIGGER_H
#define PERF_BPF_CAPTURE_RECORD_TRIGGER_H

#include "capture/event/ring.h"
#include "capture/event/sampling.h"

/* When zeroed, or opened without events, it never fires. */
struct trigger {
	struct event_fds fds;
	struct rings rings;
};

/* It follows the same threads as the events that are sampled with @sampling. */
int trigger__open(struct trigger *trigger, struct event_specs *events,
		  const struct sampling_opts *sampling, const struct target *target);
int trigger__start(struct trigger *trigger, const struct target *target);
void trigger__close(struct trigger *trigger);

/* Call it when trigger__fd() is readable. What we do ourselves does not count. */
bool trigger__has_fired(struct trigger *trigger);

static inline int trigger__fd(const struct trigger *trigger)
{
	return trigger->rings.all.nr ? trigger->rings.epoll : -1;
}

#endif
