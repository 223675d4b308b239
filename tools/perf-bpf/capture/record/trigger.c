// SPDX-License-Identifier: GPL-2.0-only
#include "capture/record/trigger.h"

#include <unistd.h>

int trigger__open(struct trigger *trigger, struct event_specs *events,
		  const struct sampling_opts *sampling, const struct target *target)
{
	if (!events->all.nr)
		return 0;

	array__for_each(spec, &events->all) {
		struct perf_event_attr *attr = &spec->attr;

		attr->sample_type = PERF_SAMPLE_TID;
		attr->sample_period = attr->sample_period ?: 1;
		attr->wakeup_events = 1;
		attr->write_backward = false;
		attr->inherit = !sampling->no_inherit && !sampling->per_thread;
		attr->disabled = !spec->is_member;
		attr->enable_on_exec = attr->disabled && target->is_workload;
	}
	return event_fds__open(&trigger->fds, events, target) ?:
		       rings__map(&trigger->rings, &trigger->fds, getpagesize(), true);
}

int trigger__start(struct trigger *trigger, const struct target *target)
{
	return target->is_workload ? 0 : event_fds__enable(&trigger->fds);
}

void trigger__close(struct trigger *trigger)
{
	event_fds__close(&trigger->fds);
	rings__unmap(&trigger->rings);
}

struct verdict {
	u32 own_pid;
	bool has_fired;
};

static int judge(void *ctx, const struct perf_event_header *record)
{
	struct verdict *verdict = ctx;

	if (record->type == PERF_RECORD_SAMPLE)
		verdict->has_fired |= load_u32(record + 1, false) != verdict->own_pid;
	return 0;
}

bool trigger__has_fired(struct trigger *trigger)
{
	struct verdict verdict = { getpid() };

	rings__acknowledge(&trigger->rings);
	rings__mark(&trigger->rings);
	rings__drain(&trigger->rings, judge, &verdict);
	return verdict.has_fired;
}
