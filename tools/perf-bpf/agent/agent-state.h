/* SPDX-License-Identifier: GPL-2.0-only */
/* What agent.c, which has the main loop, shares with pages.c, which answers requests. */
#ifndef PERF_BPF_AGENT_AGENT_STATE_H
#define PERF_BPF_AGENT_AGENT_STATE_H

#include "agent/agent.h"
#include "agent/counters.h"

#define MAX_PROFILES 8

/* A request for a profile, whose seconds are not yet over. */
struct pending_profile {
	struct http_request *request; /* NULL if this one is free */
	u64 first_interval, due_at;
};

struct agent {
	struct agent_opts *opts;
	struct window *window;
	struct http *http;
	int err; /* one that ends the agent */

	struct cost_counters counters;
	u64 counted_at; /* when the last interval ended */
	u64 nr_failed_saves;
	struct pending_profile profiles[MAX_PROFILES];
};

/* Brings the counters up to now, unless they were a moment ago. A failure is left in @agent->err. */
void agent__catch_up(struct agent *agent);

/* Reads the intervals from number @since on, or the last one for 0. */
int agent__load(struct agent *agent, u64 since, struct profile **profile);

extern const struct http_route agent_routes[];

/* When the next profile is due, or U64_MAX. */
u64 agent__next_profile(const struct agent *agent);
void agent__send_due_profiles(struct agent *agent);
void agent__cancel_profiles(struct agent *agent);

#endif
