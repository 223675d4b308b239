// SPDX-License-Identifier: GPL-2.0-only
#include <malloc.h>
#include <poll.h>

#include "agent/agent-state.h"
#include "base/log.h"
#include "base/signals.h"
#include "capture/system/clock.h"
#include "capture/system/host-view.h"

#define DRAIN_PERIOD NSEC_PER_SEC

/* An interval ends with each request, so that its figures are fresh. These are its bounds. */
#define MIN_INTERVAL (100 * NSEC_PER_MSEC)
#define MAX_INTERVAL (20 * NSEC_PER_SEC)

/* Requests get 1/SERVING_FACTOR of a CPU, and bursts of MAX_SAVINGS. Beyond that they have to wait. */
#define SERVING_FACTOR 10
#define MAX_SAVINGS (200 * NSEC_PER_MSEC)
#define MAX_PAUSE NSEC_PER_SEC

int agent__load(struct agent *agent, u64 since, struct profile **profile)
{
	struct profile_opts opts __cleanup(profile_opts__deinit) = {
		.is_quiet = true,
		.recording = { .jobs = 1, .symbols = { .is_quiet = true, .kernel_only = true } },
	};
	struct buf bytes __autobuf = {};

	profile_opts__bill(&opts);
	opts.recording.symbols.no_inline = !since || agent->opts->window.engine.objects.is_off;
	opts.recording.symbols.kernel_table = window__kernel_table(agent->window);
	return window__excerpt(agent->window, &(struct excerpt){ .since = since }, &bytes) ?:
		       profile__load(profile, source__of_memory(&bytes, "the agent's window"),
				     &opts);
}

static int count_interval(struct agent *agent)
{
	struct profile *profile = NULL;
	struct prog_table table = {};
	int err = window__end_interval(agent->window) ?: agent__load(agent, 0, &profile);

	err = err ?: prog_table__init(&table, profile, &(struct progs_opts){});
	err = err ?: cost_counters__add(&agent->counters, &table, agent->counted_at);
	prog_table__deinit(&table);
	profile__delete(profile);
	return err;
}

void agent__catch_up(struct agent *agent)
{
	if (agent->err || now_nsec() - agent->counted_at < MIN_INTERVAL)
		return;
	agent->counted_at = now_nsec();
	agent->err = count_interval(agent);

	/* Or else the heap would stay as large as the busiest interval has ever needed. */
	malloc_trim(0);
}

/* A disk that is full is no reason to stop serving. */
static void save(struct agent *agent)
{
	const char *path = agent->opts->output;

	agent__catch_up(agent);
	if (agent->err || window__save(agent->window, path))
		agent->nr_failed_saves++;
	else
		pr_info("wrote the last %.0f s to %s", window__seconds(agent->window), path);
}

/* Returns whether it is time to end. A write that caused SIGPIPE or SIGXFSZ has failed, and that will do. */
static bool obey_signals(struct agent *agent, const struct signals *signals)
{
	bool must_end = false;

	for (int number; (number = signals__take(signals));) {
		if (number == SIGUSR2)
			save(agent);
		else
			must_end |= number != SIGPIPE && number != SIGXFSZ;
	}
	return must_end;
}

/* Returns until when requests have to wait, having been free to come from @allowed_at. */
static u64 serve_requests(struct agent *agent, u64 allowed_at)
{
	u64 cost = clock_nsec(CLOCK_THREAD_CPUTIME_ID), now;

	agent__send_due_profiles(agent);
	http__serve(agent->http);

	cost = clock_nsec(CLOCK_THREAD_CPUTIME_ID) - cost;
	now = now_nsec();
	allowed_at = max(allowed_at, now - min(now, MAX_SAVINGS * SERVING_FACTOR));
	return min(allowed_at + cost * SERVING_FACTOR, now + MAX_PAUSE);
}

static void serve(struct agent *agent, const struct signals *signals)
{
	enum {
		SIGNALS,
		WINDOW,
		HTTP,
	};
	struct pollfd fds[] = {
		[SIGNALS] = { signals->fd, POLLIN },
		[WINDOW] = { window__fd(agent->window), POLLIN },
		[HTTP] = { .events = POLLIN },
	};
	u64 allowed_at = 0;

	while (!agent->err) {
		u64 now = now_nsec(), count_at = agent->counted_at + MAX_INTERVAL;
		u64 serve_at = min(http__deadline(agent->http), agent__next_profile(agent));
		u64 wake_at = min(count_at, allowed_at > now ? allowed_at : serve_at);

		fds[HTTP].fd = allowed_at > now ? -1 : http__fd(agent->http);
		poll(fds, ARRAY_SIZE(fds),
		     (int)(round_up(wake_at - min(wake_at, now), NSEC_PER_MSEC) / NSEC_PER_MSEC));
		if (fds[SIGNALS].revents && obey_signals(agent, signals))
			return;
		if (fds[WINDOW].revents)
			agent->err = agent->err ?: window__serve(agent->window, false);

		now = now_nsec();
		if (fds[HTTP].revents || max(serve_at, allowed_at) <= now)
			allowed_at = serve_requests(agent, allowed_at);
		if (agent->counted_at + MAX_INTERVAL <= now)
			agent__catch_up(agent);
	}
}

static int start(struct agent *agent)
{
	struct agent_opts *opts = agent->opts;
	int err;

	host_view__join_cgroups();
	opts->window.interval_nsec = DRAIN_PERIOD;
	err = http__open(&agent->http, &opts->http, agent_routes, agent);
	err = err ?: window__open(&agent->window, &opts->window);
	if (err)
		return err;

	/* That waits for the first scan, so the first answer has every loader and map. */
	agent__catch_up(agent);
	if (agent->err)
		return agent->err;

	pr_info("serving %s/metrics", http__url(agent->http));
	if (http__is_open_to_all(agent->http))
		pr_warn("whoever can reach that address can read it; to prevent that, give --token-file");
	return 0;
}

int agent__run(struct agent_opts *opts)
{
	struct signals signals __cleanup(signals__release) = NO_SIGNALS;
	struct agent agent = { opts };

	cost_counters__init(&agent.counters, opts->max_series);
	agent.err = signals__catch_terminating(&signals, SIGUSR2) ?: start(&agent);
	if (!agent.err)
		serve(&agent, &signals);

	agent__cancel_profiles(&agent);
	http__close(agent.http);
	window__delete(agent.window);
	cost_counters__deinit(&agent.counters);
	return agent.err;
}
