// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/measure.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/system/privilege.h"
#include "cmd/common/reading.h"
#include "cmd/common/recording.h"
#include "cmd/common/relay.h"

/* Not a multiple of any tick rate, or samples would keep hitting the same timer work. */
#define RATE ((struct sampling_rate){ .least = 97, .most = 3989, .budget = 128000 })

#define OPTIONS_TYPE struct engine_opts
const struct option_spec measure_options[] = {
	OPT_CUSTOM('a', "all-cpus", NULL, target, option__always,
		   "sample the whole machine (default)"),
	OPT_CUSTOM('e', "event", "EVENT", events, option__events,
		   "what to sample (default cycles, or else cpu-clock)"),
	OPT_VALUE('F', "freq", "HZ", sampling.frequency, "samples a second on each CPU"),
	OPT_CUSTOM(0, "run-stats", NULL, inventory.run_stats, option__run_stats, RUN_STATS_HELP),
	OPT_END(),
};

const char *measure__live_only_option(const struct record_opts *opts)
{
	if (opts->command[0])
		return "the command";
	if (opts->duration_nsec)
		return "-d";
	if (opts->output)
		return "-o";
	if (opts->engine.events.all.nr)
		return "-e";
	if (opts->engine.sampling.frequency)
		return "-F";
	return opts->engine.inventory.run_stats == RUN_STATS_FULL_TIME ? "--run-stats" : NULL;
}

int measure__prepare(struct engine_opts *opts, struct sampling_rate rate)
{
	struct privilege privilege = privilege__probe();
	u32 share = rate.budget / max(sysconf(_SC_NPROCESSORS_ONLN), 1) | 1;

	if (bpf__may_list_progs())
		return pr_fail(-EPERM, "cannot look at BPF programs: %s",
			       privilege__why_no_programs(&privilege));

	opts->target.all_cpus = true;
	if (!opts->sampling.frequency)
		opts->sampling.frequency = min(rate.most, max(share, rate.least));
	return 0;
}

/* Opening the recorder forks the command, so its stdout has to be redirected by then. */
static int open_recorder(struct recorder **recorder, struct record_opts *opts, bool spares_stdout)
{
	int copy __autoclose = spares_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
	int err;

	if (copy >= 0)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	err = recorder__open(recorder, opts);
	if (copy >= 0)
		dup2(copy, STDOUT_FILENO);
	return err;
}

struct request {
	struct profile **profile;
	struct profile_opts *opts;
};

static int load(void *ctx, struct source source)
{
	const struct request *request = ctx;

	return profile__load(request->profile, source, request->opts);
}

int measure__record(struct profile **profile, struct record_opts *opts,
		    struct profile_opts *profile_opts, bool spares_stdout)
{
	struct request request = { profile, profile_opts };
	struct relay relay = { .opts = opts };
	int err;

	profile_opts->is_quiet = opts->is_read_back = true;
	opts->is_kept = opts->output;
	err = open_recorder(&relay.recorder, opts, spares_stdout);
	if (!err && opts->output)
		err = recorder__run(relay.recorder, &relay.result) ?:
			      load(&request, source__of_path(opts->output));
	else if (!err)
		err = relay__run(&relay, load, &request);

	recorder__delete(relay.recorder);
	return err ?: relay.result.status;
}

int measure(struct profile **profile, struct record_opts *opts, struct profile_opts *profile_opts,
	    bool spares_stdout)
{
	int err = measure__prepare(&opts->engine, RATE);

	opts->engine.objects.is_off = profile_opts->recording.symbols.no_inline;
	opts->engine.sampling.for_billing = true;

	/* A recording that is kept must have them too. */
	array__for_each(path, &profile_opts->recording.symbols.bpf_objects.words)
		err = err ?: option__path(&opts->engine.objects.paths, *path);
	return err ?: measure__record(profile, opts, profile_opts, spares_stdout);
}
