/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * duration_time, user_time and system_time, which stat measures itself. To the kernel and in a
 * recording each is a dummy event, so it can stand wherever another can. Its config1 tells which.
 */
#ifndef PERF_BPF_FORMAT_TIME_EVENT_H
#define PERF_BPF_FORMAT_TIME_EVENT_H

#include "format/abi.h"

enum time_event {
	TIME_EVENT_NONE,
	TIME_EVENT_DURATION,
	TIME_EVENT_USER,
	TIME_EVENT_SYSTEM,
	NR_TIME_EVENTS,
};

static inline enum time_event attr__time_event(const struct perf_event_attr *attr)
{
	if (!attr || attr->type != PERF_TYPE_SOFTWARE || attr->config != PERF_COUNT_SW_DUMMY ||
	    attr->config1 >= NR_TIME_EVENTS)
		return TIME_EVENT_NONE;
	return attr->config1;
}

#endif
