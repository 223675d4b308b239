// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/builtin.h"
#include "cmd/recording.h"

static int run(char **argv)
{
	struct recording_opts opts = {};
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
	.options = recording_options,
	.run = run,
};
