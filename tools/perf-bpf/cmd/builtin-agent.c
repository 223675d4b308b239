// SPDX-License-Identifier: GPL-2.0-only
#include "agent/agent.h"
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/measure.h"
#include "cmd/common/reading.h"

/* Not multiples of any tick rate, or samples would keep hitting the same timer work. */
#define RATE ((struct sampling_rate){ .least = 19, .most = 97, .budget = 2000 })

#define DEFAULT_ADDRESS "127.0.0.1:9477"
#define DEFAULT_KEEP (300 * NSEC_PER_SEC)
#define DEFAULT_KEEP_SIZE (16 * MiB)
#define DEFAULT_MAX_SERIES 500
#define MAX_SERIES 100000

#define OPTIONS_TYPE struct agent_opts
static const struct option_spec options[] = {
	OPT_VALUE(0, "listen", "ADDRESS", http.listen,
		  "[ADDRESS:]PORT to serve on (default: " DEFAULT_ADDRESS ")"),
	OPT_VALUE(0, "token-file", "FILE", http.token_path,
		  "serve only those who send this bearer token"),
	OPT_VALUE(0, "tls-cert", "FILE", http.cert_path, "serve HTTPS, with this certificate"),
	OPT_VALUE(0, "tls-key", "FILE", http.key_path, "and this key"),
	OPT_VALUE(0, "max-series", "N", max_series,
		  "programs, and likewise payers and maps, with series of their own (default: 500)"),
	OPT_FLAG(0, "kernel-stacks", shows_kernel,
		 "put all kernel stacks in profiles, not just BPF's"),
	OPT_FLAG(0, "addresses", shows_addresses, "put the kernel's addresses in profiles"),
	OPT_CUSTOM(0, "keep", "TIME", window.keep_nsec, option__duration,
		   "how far back a recording goes (default: 5m)"),
	OPT_CUSTOM(0, "keep-size", "SIZE", window.keep_bytes, option__size,
		   "but in no more memory than this (default: 16M)"),
	OPT_VALUE('o', "output", "FILE", output, "where SIGUSR2 writes that (default: perf.data)"),
	OPT_VALUE('F', "freq", "HZ", window.engine.sampling.frequency,
		  "samples a second on each CPU (default: 97, and fewer on many CPUs)"),
	OPT_CUSTOM(0, "run-stats", NULL, window.engine.inventory.run_stats, option__run_stats,
		   RUN_STATS_HELP),
	OPT_BPF_OBJECT(window.engine.objects.paths),
	OPT_INLINE(window.engine.objects.is_off),
	OPT_END(),
};

static int check_opts(const struct agent_opts *opts)
{
	if (streq(opts->output, "-"))
		return pr_fail(-EINVAL, "the agent may write many recordings; give -o a file");
	if (opts->max_series > MAX_SERIES)
		return pr_fail(-EINVAL, "that is too many series; give --max-series %u or fewer",
			       MAX_SERIES);
	if (opts->window.keep_nsec < NSEC_PER_SEC)
		return pr_fail(-EINVAL,
			       "so short a time has too few samples; give --keep 1s or more");
	return 0;
}

static int run(char **argv)
{
	struct agent_opts opts = {
		.window = { .engine.inventory.run_stats = RUN_STATS_PART_TIME,
			    .keep_nsec = DEFAULT_KEEP,
			    .keep_bytes = DEFAULT_KEEP_SIZE },
		.http.listen = DEFAULT_ADDRESS,
		.output = "perf.data",
		.max_series = DEFAULT_MAX_SERIES,
	};
	int err = command__parse(&agent_command, argv, &opts) ?: check_opts(&opts);

	err = err ?: measure__prepare(&opts.window.engine, RATE) ?: agent__run(&opts);
	engine_opts__deinit(&opts.window.engine);
	return err;
}

const struct command agent_command = {
	.name = "agent",
	.summary = "Keep measuring, and serve metrics to Prometheus and profiles to a store",
	.options = options,
	.run = run,
};
