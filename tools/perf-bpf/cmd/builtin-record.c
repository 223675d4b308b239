// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "cmd/common/recording.h"
#include "cmd/common/scriptlet-options.h"

#define OPTIONS_TYPE struct recording_opts
static const struct option_spec options[] = {
	OPT_CUSTOM('D', NULL, "MS|NAME", record, option__delay_or_define,
		   "--delay if it is a number, or else --define"),
	{ .group = recording_options },
	OPT_FLAG(0, "off-cpu", record.measures_off_cpu,
		 "also measure where threads sleep, with BPF"),
	OPT_CUSTOM(0, "ev", "EVENTS", record, option__events_or_scriptlets, "the same as -e"),
	OPT_GROUP(compiler_options, record.scriptlets.compiler),
	OPT_BPF_OBJECT(record.engine.objects.paths),
	OPT_CUSTOM(0, "inline", NULL, record.engine.objects.is_off, option__negated,
		   "save programs' inlined functions (default)"),
	OPT_FLAG(0, "maps", prints_maps, "print the scriptlets' maps at the end"),
	OPT_END(),
};

static const struct refusal refusals[] = {
	{ "-S --snapshot --aux-sample",
	  "it is for hardware traces, which only perf decodes; --overwrite takes snapshots of samples" },
	{ "--affinity",
	  "the reader does not move between CPUs; --threads=cpu or =numa puts one on each" },
	{ "--aio",
	  "each write must be done before the file's header may count it; use --threads or a larger -m" },
	{ "--mmap-flush",
	  "every buffer is emptied each 100 ms, so that a killed recording is whole" },
	{ "--num-thread-synthesize",
	  "one thread reads /proc, before sampling starts; --synth makes it read less" },
	{ "--proc-map-timeout",
	  "a process's mappings are always read to the end; --synth=task reads none" },
	{ "--kcore", "the sampled kernel functions are saved from /proc/kcore without it" },
	{ "--vmlinux", "nothing is named while recording; give it to report or annotate" },
	{ "--debuginfod",
	  "nothing is downloaded while recording; set DEBUGINFOD_URLS for report or annotate" },
	{ "--setup-filter", "--filter loads no BPF program here, so any user may use it" },
	{},
};

static int run(char **argv)
{
	struct recording_opts opts = {
		.record.engine = { .sampling.for_billing = true,
				   .inventory.run_stats = RUN_STATS_PART_TIME },
	};
	int nr_operands = command__parse(&record_command, argv, &opts);

	if (nr_operands >= 0)
		return recording__run(&opts, argv);
	record_opts__deinit(&opts.record);
	return nr_operands;
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample into perf.data, with every BPF program's code and lines",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.refusals = refusals,
	.run = run,
};
