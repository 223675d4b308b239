// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/builtin.h"
#include "cmd/common/subcommand.h"
#include "cmd/sched.h"

static int run_script(char **argv)
{
	return script_command.run(argv);
}

static const struct command sched_script_command = {
	.name = "sched script",
	.summary = "Print every event, as 'perf bpf script' does",
	.run = run_script,
};

static int run(char **argv)
{
	static const struct command *const members[] = {
		&sched_record_command,
		&sched_latency_command,
		&sched_timehist_command,
		&sched_script_command,
		NULL,
	};

	return command__run_member(&sched_command, members, argv);
}

const struct command sched_command = {
	.name = "sched",
	.summary = "Record and explain the scheduler's decisions",
	.run = run,
};
