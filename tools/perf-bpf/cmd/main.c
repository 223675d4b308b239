// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/libbpf.h>
#include <curses.h>
#include <elfutils/libdwfl.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/fd-limit.h"
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/subcommand.h"
#include "cmd/common/under-perf.h"

static const struct command *const commands[] = {
	&record_command,
	&progs_command,
	&top_command,
	&maps_command,
	&latency_command,
	&agent_command,
	&report_command,
	&script_command,
	&annotate_command,
	&diff_command,
	&export_command,
	&bench_command,
	&verify_command,
	&stat_command,
	&trace_command,
	&sched_command,
	&mem_command,
	&check_command,
	NULL,
};

/* Only static/left-out.c defines it. */
extern const char static_build_note[] __attribute__((weak));

static int print_usage(void)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	buf__puts(&out, "usage: perf bpf COMMAND [OPTION...]\n\n");
	for (const struct command *const *command = commands; *command; command++)
		buf__printf(&out, "  %-10s%s\n", (*command)->name, (*command)->summary);
	buf__puts(&out, "\n'perf bpf COMMAND --help' lists a command's options.\n");
	return command__finish_output(&out);
}

static int print_version(void)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	buf__puts(&out, "perf-bpf " PERF_BPF_VERSION "\n");
	buf__printf(&out, "libbpf %u.%u, elfutils %s, zstd %s, zlib %s, %s\n",
		    libbpf_major_version(), libbpf_minor_version(), dwfl_version(NULL),
		    ZSTD_versionString(), zlibVersion(), curses_version());
	buf__puts(&out, "built with " PERF_BPF_OTHER_LIBRARIES "\n");
	if (static_build_note)
		buf__puts(&out, static_build_note);
	return command__finish_output(&out);
}

/* We explain libbpf's failures in our own words; its account is for -v. */
static __printf(2, 0) int log_libbpf(enum libbpf_print_level level, const char *fmt, va_list args)
{
	char *text, *rest;

	if (level == LIBBPF_DEBUG || vasprintf(&text, fmt, args) < 0)
		return 0;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		pr_debug("%s", line);
	free(text);
	return 0;
}

static int dispatch(char **argv)
{
	const char *name = argv[0];

	if (!name || streq(name, "--help") || streq(name, "-h") || streq(name, "help"))
		return print_usage();
	if (streq(name, "--version") || streq(name, "version"))
		return print_version();
	if (streq(name, "--list-cmds") || streq(name, "--list-opts"))
		return commands__list(commands, name);

	for (const struct command *const *command = commands; *command; command++) {
		if (streq(name, (*command)->name))
			return fd_limit__init() ?: (*command)->run(argv);
	}
	return pr_fail(-EINVAL, "'%s' is not a command; 'perf bpf help' lists them", name);
}

static int exit_status(int result)
{
	if (result >= 0)
		return result;
	if (log__has_error() || result == -EPIPE)
		return EXIT_FAILURE;
	if (result == -ECANCELED)
		return EXIT_SUCCESS;

	if (result == -ENOMEM)
		pr_err("out of memory; free some, or raise the limit (ulimit -v, memory.max)");
	else if (result == -EMFILE)
		pr_err("this needs too many open files for the limit of %llu; raise 'ulimit -Hn'",
		       fd_limit__get());
	else
		pr_err("%s", strerror(-result));
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	char **args = argc ? argv + 1 : argv;

	under_perf__start(args);

	/* Left to itself, glibc moves ever larger blocks into the heap, and keeps them when freed. */
	mallopt(M_MMAP_THRESHOLD, 256 * KiB);
	libbpf_set_print(log_libbpf);
	return under_perf__finish(exit_status(dispatch(args)));
}
