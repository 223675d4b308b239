// SPDX-License-Identifier: GPL-2.0-only
#include "output/annotate/objdump.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "analysis/annotate/code-ops.h"
#include "base/file.h"
#include "base/log.h"

struct job {
	struct annotation *annotation;
	const char *program, *style, *machine;
	bool is_big_endian;
	u64 addr;
	struct buf output, messages;
};

/* objdump's name for what uname calls @arch, or NULL. */
static const char *machine_of(const char *arch)
{
	static const char *const names[][2] = {
		{ "x86_64", "i386:x86-64" }, { "i686", "i386" },
		{ "i386", "i386" },	     { "aarch64", "aarch64" },
		{ "s390x", "s390:64-bit" },  { "ppc64", "powerpc:common64" },
		{ "riscv64", "riscv:rv64" }, { "loongarch64", "Loongarch64" },
	};

	for (size_t i = 0; arch && i < ARRAY_SIZE(names); i++) {
		if (starts_with(arch, names[i][0]))
			return names[i][1];
	}
	return NULL;
}

/* Returns an errno, as posix_spawn() does. */
static int spawn(const struct job *job, int code, int output, int messages, pid_t *pid)
{
	char origin[sizeof("--adjust-vma=0x") + 2 * sizeof(job->addr)];
	const char *argv[] = { job->program,
			       "-D",
			       "-z",
			       "--no-show-raw-insn",
			       "-b",
			       "binary",
			       "-m",
			       job->machine,
			       job->is_big_endian ? "-EB" : "-EL",
			       origin,
			       "/proc/self/fd/0",
			       job->style ? "-M" : NULL,
			       job->style,
			       NULL };
	posix_spawn_file_actions_t actions;
	int err = posix_spawn_file_actions_init(&actions);

	if (err)
		return err;
	snprintf(origin, sizeof(origin), "--adjust-vma=0x%llx", job->addr);
	err = posix_spawn_file_actions_adddup2(&actions, code, STDIN_FILENO);
	err = err ?: posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	err = err ?: posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
	err = err ?: posix_spawnp(pid, job->program, &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return err;
}

static int run(struct job *job)
{
	const insn_list *insns = &job->annotation->insns;
	const struct annotated_insn *last = &insns->items[insns->nr - 1];
	int code __autoclose = memfd_create("code", MFD_CLOEXEC);
	int output __autoclose = memfd_create("text", MFD_CLOEXEC);
	int messages __autoclose = memfd_create("messages", MFD_CLOEXEC);
	int err = code < 0 || output < 0 || messages < 0 ? last_error() : 0;
	pid_t pid = 0;

	err = err ?: file__write_all(code, insns->items[0].bytes, last->offset + last->size);
	err = err ?: -spawn(job, code, output, messages, &pid);
	if (err)
		return pr_fail(err,
			       "cannot run %s: %s; install binutils, or leave out -M and --objdump",
			       job->program, strerror(-err));

	/* Whether it worked is told by what it printed. */
	while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
		;
	if (lseek(output, 0, SEEK_SET) || lseek(messages, 0, SEEK_SET))
		return last_error();
	return file__read_fd(output, &job->output) ?: file__read_fd(messages, &job->messages);
}

static int respell(struct annotation *annotation, struct annotated_insn *insn, const char *text,
		   const char *end)
{
	struct buf plain __autobuf = {};

	for (; text < end; text++) {
		bool is_blank = *text == ' ' || *text == '\t';

		if (!is_blank && plain.len && (text[-1] == ' ' || text[-1] == '\t'))
			buf__putc(&plain, ' ');
		if (!is_blank)
			buf__putc(&plain, *text);
	}
	if (insn->operand)
		buf__printf(&plain, " <%s>", insn->operand);
	insn->text = arena__strdup(&annotation->arena, buf__string(&plain));
	return insn->text ? plain.err : -ENOMEM;
}

/* Takes the lines of the form "ADDRESS:<tab>TEXT". Returns how many there were, or -ENOMEM. */
static int take_lines(struct job *job)
{
	struct cursor in = cursor__over(buf__string(&job->output), job->output.len, false);
	const char *line, *end;
	int nr = 0;

	while (!job->output.err && cursor__line(&in, &line, &end)) {
		u64 addr;
		const char *rest = scan_hex(line + strspn(line, " "), end, &addr);
		struct annotated_insn *insn = annotation__insn_at(job->annotation,
								  addr - job->addr);

		if (!starts_with(rest, ":\t") || !insn || insn->offset != addr - job->addr)
			continue;
		if (respell(job->annotation, insn, rest + 1, end))
			return -ENOMEM;
		nr++;
	}
	return job->output.err ?: nr;
}

static int take_output(struct job *job)
{
	const char *said = job->messages.len ? buf__string(&job->messages) :
					       "it printed no instructions";
	int nr = job->messages.len ? 0 : take_lines(job);

	if (nr)
		return min(nr, 0);
	return pr_fail(-EINVAL, "%s failed: %.*s; -M and --objdump must suit %s", job->program,
		       (int)strcspn(said, "\n"), said, job->machine);
}

int annotation__respell(struct annotation *annotation, const struct perf_env *env,
			const struct objdump_opts *opts)
{
	const struct function_code *native = annotation->bytes;
	const char *arch = native ? native->arch : env->arch;
	struct job job = {
		.annotation = annotation,
		.program = opts->program ?: "objdump",
		.style = opts->style,
		.machine = machine_of(arch),
		.is_big_endian = native ? native->is_big_endian : perf_env__is_big_endian(env),
	};
	int err;

	if (!annotation->insns.nr)
		return 0;
	if (!job.machine)
		return pr_fail(-EINVAL,
			       "objdump's name for %s is not known; leave out -M and --objdump",
			       arch ?: "the recorded machine");

	job.addr = native ? native->addr : annotation->code->func.addr;
	err = run(&job) ?: take_output(&job);
	buf__deinit(&job.output);
	buf__deinit(&job.messages);
	return err;
}
