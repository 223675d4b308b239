// SPDX-License-Identifier: GPL-2.0-only
/* What the agent serves. */
#include <microhttpd.h>

#include "agent/agent-state.h"
#include "agent/map-metrics.h"
#include "capture/system/clock.h"
#include "capture/system/kernfs.h"
#include "output/export/export.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"
#define PROFILE_PATH "/debug/pprof/profile"

/* The default is Go's, whose server this path imitates. */
#define DEFAULT_PROFILE_NSEC (30 * NSEC_PER_SEC)
#define MIN_PROFILE_NSEC (100 * NSEC_PER_MSEC)

static void print_number(struct buf *out, const char *name, const char *help, double value)
{
	metric__print(&(struct metric){ name, help }, value, out);
}

static void print_own_cost(const struct cost_counters *counters, struct buf *out)
{
	static const struct metric metric = {
		"perf_bpf_agent_cpu_seconds_total",
		"CPU time that the agent costs: in its process, in taking samples, and in counting runs."
	};
	const struct {
		const char *name;
		double nsec;
	} parts[] = {
		{ "process", (double)clock_nsec(CLOCK_PROCESS_CPUTIME_ID) },
		{ "sampling", counters->sampling_nsec },
		{ "run_statistics", counters->stats_nsec },
	};
	u64 kib;

	metric__print_heading(&metric, out);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		/* A part that could not be measured is left out. */
		if (parts[i].nsec > 0)
			buf__printf(out, "%s{part=\"%s\"} %.6f\n", metric.name, parts[i].name,
				    parts[i].nsec / NSEC_PER_SEC);
	}
	if (read_proc_number("/proc/self/status", "VmRSS:", &kib))
		print_number(out, "perf_bpf_agent_memory_bytes", "The agent's resident memory.",
			     (double)(kib * KiB));
}

static void print_state(const struct agent *agent, struct buf *out)
{
	const struct window *window = agent->window;

	print_number(out, "perf_bpf_programs_loaded", "BPF programs in the kernel, idle or not.",
		     window__nr_progs(window));
	print_number(out, "perf_bpf_cpus", "CPUs that are on line, and so are sampled.",
		     window__env(window)->nr_cpus_online);
	print_number(out, "perf_bpf_samples_total", "Samples taken.",
		     (double)agent->counters.nr_samples);
	print_number(out, "perf_bpf_lost_samples_total", "Samples for which a ring had no room.",
		     (double)window__nr_lost(window));
	print_number(out, "perf_bpf_agent_kept_seconds", "How far back a recording would go.",
		     window__seconds(window));
	print_number(out, "perf_bpf_agent_failed_saves_total",
		     "Recordings that could not be written.", (double)agent->nr_failed_saves);
}

static void serve_metrics(void *ctx, struct http_request *request)
{
	struct buf text __autobuf = {};
	struct agent *agent = ctx;

	agent__catch_up(agent);
	cost_counters__print(&agent->counters, &text);
	map_metrics__print(agent->window, agent->opts->max_series, &text);
	print_state(agent, &text);
	print_own_cost(&agent->counters, &text);
	http_request__answer(request, METRICS_TYPE, &text);
}

static void serve_profile(void *ctx, struct http_request *request)
{
	const char *seconds = http_request__argument(request, "seconds");
	struct agent *agent = ctx;
	u64 most = agent->opts->window.keep_nsec, nsec = min(DEFAULT_PROFILE_NSEC, most);
	struct pending_profile *pending = agent->profiles;

	if (seconds && (!parse_seconds(seconds, &nsec) || nsec < MIN_PROFILE_NSEC || nsec > most))
		return http_request__say(request, MHD_HTTP_BAD_REQUEST,
					 "seconds must be from 0.1 to %g, which is the agent's --keep.\n",
					 (double)most / NSEC_PER_SEC);

	while (pending < agent->profiles + MAX_PROFILES && pending->request)
		pending++;
	if (pending == agent->profiles + MAX_PROFILES)
		return http_request__say(request, MHD_HTTP_TOO_MANY_REQUESTS,
					 "%u profiles are being taken; try again later.\n",
					 MAX_PROFILES);

	agent__catch_up(agent);
	*pending = (struct pending_profile){ request, window__interval(agent->window),
					     now_nsec() + nsec };
	http_request__defer(request);
}

static int print_profile(const struct agent_opts *opts, struct profile *profile, struct buf *out)
{
	struct event_choice input;
	struct export_job job = {
		.inputs = { &input, 1 },
		.flames = { .is_bpf_only = !opts->shows_kernel, .is_by_period = true },
		.hides_addresses = !opts->shows_addresses,
	};
	struct cost_scale scale;
	int err = event_choice__init(&input, profile, NULL);

	cost_scale__init(&scale, profile);
	job.ghz = scale.ghz;
	if (!err)
		export__print_pprof(&job, out);
	return err;
}

static void send_profile(struct agent *agent, struct pending_profile *pending)
{
	struct profile *profile = NULL;
	struct buf body __autobuf = {};
	int err;

	agent__catch_up(agent);
	err = agent->err ?: agent__load(agent, pending->first_interval, &profile);
	err = err ?: print_profile(agent->opts, profile, &body);
	if (err)
		buf__fail(&body, err);
	profile__delete(profile);
	http_request__answer(take_pointer(pending->request), "application/octet-stream", &body);
}

u64 agent__next_profile(const struct agent *agent)
{
	u64 next = U64_MAX;

	for (int i = 0; i < MAX_PROFILES; i++) {
		if (agent->profiles[i].request)
			next = min(next, agent->profiles[i].due_at);
	}
	return next;
}

void agent__send_due_profiles(struct agent *agent)
{
	for (int i = 0; i < MAX_PROFILES; i++) {
		if (agent->profiles[i].request && agent->profiles[i].due_at <= now_nsec())
			send_profile(agent, &agent->profiles[i]);
	}
}

void agent__cancel_profiles(struct agent *agent)
{
	for (int i = 0; i < MAX_PROFILES; i++) {
		if (agent->profiles[i].request)
			http_request__say(take_pointer(agent->profiles[i].request),
					  MHD_HTTP_SERVICE_UNAVAILABLE, "The agent is ending.\n");
	}
}

static void serve_health(__unused_arg void *ctx, struct http_request *request)
{
	http_request__say(request, MHD_HTTP_OK, "ok\n");
}

static void serve_index(__unused_arg void *ctx, struct http_request *request)
{
	http_request__say(request, MHD_HTTP_OK,
			  "perf bpf agent\n\n/metrics\n" PROFILE_PATH "?seconds=N\n/healthz\n");
}

const struct http_route agent_routes[] = {
	{ "/", serve_index },
	{ "/metrics", serve_metrics },
	{ PROFILE_PATH, serve_profile },
	{ "/healthz", serve_health, .needs_no_token = true },
	{},
};
