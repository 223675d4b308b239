// SPDX-License-Identifier: GPL-2.0-only
#include "tests/fuzz/harness.h"

#include <bpf/libbpf.h>
#include <err.h>
#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "cmd/builtin.h"
#include "machine/session.h"

#define KERNEL 0xffffffff81000000
#define MODULE 0xffffffffc1000000
#define MOST_SAMPLES 64

/* No file of this machine is in there, so runs are quick and alike everywhere. */
#define SYMFS "--symfs=/proc/self/ns"

/* libtraceevent loses a token or two when it gives up on a format. */
const char *__lsan_default_suppressions(void)
{
	return "leak:tep_parse_format";
}

static const struct {
	const struct command *command;
	const char *line;
} choices[] = {
	{ &report_command, "report -j1" },
	{ &report_command, "report -j1 --no-children -g fractal,0,callee -s prog,srcline,sym" },
	{ &report_command, "report -j1 -g folded -n -s pid,tid,cpu,dso --format json" },
	{ &report_command, "report -j1 --header -I -g none --group --format csv" },
	{ &report_command, "report -j1 --header-only -I" },
	{ &report_command, "report -j1 --stats" },
	{ &report_command, "report -j1 -D" },
	{ &script_command, "script -j1" },
	{ &script_command, "script -j1 -F +pid,+cpu,+srcline --header --show-bpf-events "
			   "--show-mmap-events --show-task-events --show-lost-events" },
	{ &progs_command, "progs -j1 --all" },
	{ &progs_command, "progs -j1 --all --verbose --format json" },
	{ &progs_command, "progs -j1 --all --verbose" },
	{ &export_command, "export -j1 --to folded --lines" },
	{ &progs_command, "progs -j1 --group-by loader --format csv" },
	{ &diff_command, "diff -j1 --by line" },
	{ &diff_command, "diff -j1 --by inlined" },
	{ &mem_command, "mem report -j1" },
	{ &mem_command, "mem report -j1 --maps" },
	{ &annotate_command, "annotate -j1 --all --view all --asm-raw" },
	{ &annotate_command, "annotate -j1 --format json" },
	{ &annotate_command, "annotate -j1 --native --all" },
	{ &export_command, "export -j1 --lines" },
	{ &export_command, "export -j1 --to html" },
	{ &export_command, "export -j1 --to pprof -o /dev/null" },
	{ &sched_command, "sched latency -j1" },
	{ &sched_command, "sched timehist -j1 --with-summary --wakeups --migrations" },
	{ &stat_command, "stat report --format text" },
	{ &stat_command, "stat report --per-cache -j --log-fd 1" },
};

_Static_assert(ARRAY_SIZE(choices) <= FUZZ_NR_CHOICES, "some commands would have no seeds");

static int memory_file(const void *data, size_t size, char path[static 32])
{
	int fd = memfd_create("fuzz", 0);

	if (fd < 0 || file__write_all(fd, data, size))
		err(2, "memfd");
	snprintf(path, 32, "/proc/self/fd/%d", fd);
	return fd;
}

static void check_output(const char *path)
{
	struct buf output __autobuf = {};
	const char *line, *end;
	struct cursor in;

	if (file__read(path, &output))
		err(2, "output");

	in = cursor__over(output.data, output.len, false);
	while (cursor__line(&in, &line, &end)) {
		char *disarmed __autofree = memcpy(malloc(end - line + 1), line, end - line);

		text__disarm(disarmed, end - line);
		if (memcmp(disarmed, line, end - line))
			abort();
	}
}

static int run_choice(size_t choice, const char *last_words)
{
	char output[32], *argv[32] = {}, *line __autofree = NULL;
	int fd __autoclose = memory_file(NULL, 0, output), result;
	size_t argc = 0;

	if (asprintf(&line, "%s%s %s", choices[choice].line,
		     choices[choice].command == &stat_command ? "" : " " SYMFS, last_words) < 0)
		err(2, "command line");
	for (char *rest = line; rest;)
		argv[argc++] = strsep(&rest, " ");

	dup2(fd, STDOUT_FILENO);
	result = choices[choice].command->run(argv);
	check_output(output);
	return result;
}

int LLVMFuzzerInitialize(int *argc __unused_arg, char ***argv __unused_arg)
{
	libbpf_set_print(NULL);

	/* A command that refused its options would be fuzzed for ever, and never read a byte. */
	for (size_t choice = 0; choice < ARRAY_SIZE(choices); choice++) {
		if (run_choice(choice, "--help") != -ECANCELED)
			errx(2, "'%s' is not accepted", choices[choice].line);
	}
	return 0;
}

void fuzz__run_command(u8 choice, const void *recording, size_t size)
{
	char path[32], words[2 * sizeof(path)];
	int fd = memory_file(recording, size, path);

	choice %= ARRAY_SIZE(choices);
	snprintf(words, sizeof(words), "%s %s",
		 choices[choice].command == &diff_command ? path : "-i", path);
	run_choice(choice, words);
	close(fd);
}

static void add_sample(struct forge *forge, u64 ip, u64 caller)
{
	forge__sample(forge, (struct forged_sample){
				     .ip = ip,
				     .chain = WORDS(PERF_CONTEXT_KERNEL, ip, caller, MODULE + 8) });
}

static void sample_programs(struct forge *forge, struct perf_env *env)
{
	size_t left = MOST_SAMPLES;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &env->progs) {
		forge__prog_load(forge, prog->info.id, 0);
		for (u32 i = 0; left && i < prog__nr_funcs(prog); i++, left--) {
			struct prog_func func = prog__func(prog, i);

			add_sample(forge, func.addr + func.len / 2, prog__func(prog, 0).addr + 20);
			add_sample(forge, KERNEL + 0x100 * i, func.addr + func.len - 1);
		}
	}
}

void fuzz__sample_and_run(u8 choice, struct forge *forge)
{
	struct session session;

	forge__event(forge, forged_attr(PERF_SAMPLE_CALLCHAIN));
	forge__mmap(forge, FORGE_KERNEL_PID, KERNEL, 16 * MiB, KERNEL, "[kernel.kallsyms]_text");
	forge__mmap(forge, FORGE_KERNEL_PID, MODULE, MiB, 0, "[module]");
	add_sample(forge, KERNEL + 0x10, KERNEL + 0x1000);

	forge__finish(forge);
	if (!session__open(&session, source__of_memory(&forge->bytes, "forged"), 1)) {
		session__run(&session, &(struct visitor){});
		sample_programs(forge, &session.env);
	}
	session__close(&session);

	forge__finish(forge);
	fuzz__run_command(choice, forge->bytes.data, forge->bytes.len);
}
