// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/readback.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"

/* Not a multiple of anything, so that pieces end in the middle of headers. */
#define PIECE_SIZE 1021

struct feeder {
	const u8 *bytes;
	size_t size;
	int fd;
};

static void print_address(struct readback *readback, const struct task *task, u64 addr, u64 when)
{
	const struct address_space *space = addr >> 63 ? &readback->session.timeline.kernel :
							 task->space;
	struct span unused = ALL_TIME;
	struct code_addr at =
		mapping__locate(space ? address_space__find(space, addr, when, &unused) : NULL,
				addr);

	buf__printf(&readback->samples, " %llx", at.addr);
	if (at.dso)
		buf__printf(&readback->samples, "@%s", at.dso->name);
	if (at.dso && at.dso->prog_id)
		buf__printf(&readback->samples, "#%u", at.dso->prog_id);
}

static void print_sample(struct readback *readback, const struct record_ref *ref,
			 const struct sample *sample)
{
	struct task task = timeline__task(&readback->session.timeline, sample->pid, sample->tid,
					  ref->when);

	buf__printf(&readback->samples, "%s %u*%llu", task.comm ?: "?", (u32)ref->member,
		    sample->period);
	print_address(readback, &task, sample->ip, ref->when);
	for (u32 i = 0; i < sample->chain.nr; i++) {
		u64 addr = words__at(sample->chain, i);

		if (addr < PERF_CONTEXT_MAX)
			print_address(readback, &task, addr, ref->when);
		else
			buf__printf(&readback->samples, " %lld", (s64)addr);
	}
	buf__putc(&readback->samples, '\n');
	readback->nr_samples++;
}

static int print_slice(void *ctx, struct slice slice)
{
	struct readback *readback = ctx;
	struct sample sample;

	for (size_t i = 0; i < slice.nr; i++) {
		if (session__sample(&readback->session, &slice.refs[i], &sample))
			print_sample(readback, &slice.refs[i], &sample);
	}
	return readback->samples.err;
}

static void read_path(struct readback *readback, const char *path)
{
	struct visitor visitor = { { .in_time_order = true }, readback, .commit = print_slice };
	int log __autoclose = memfd_create("log", 0), old_stderr __autoclose = dup(STDERR_FILENO);

	dup2(log, STDERR_FILENO);
	readback->err = session__open(&readback->session, source__of_path(path),
				      readback->jobs ?: 1);
	readback->is_open = true;
	if (!readback->err)
		readback->err = session__run(&readback->session, &visitor) ?:
					session__verdict(&readback->session);
	dup2(old_stderr, STDERR_FILENO);

	if (lseek(log, 0, SEEK_SET) || file__read_fd(log, &readback->messages))
		err(1, "messages");
}

static void *feed(void *arg)
{
	struct feeder *feeder = arg;

	for (size_t at = 0; at < feeder->size; at += PIECE_SIZE) {
		if (file__write_all(feeder->fd, feeder->bytes + at,
				    min(feeder->size - at, PIECE_SIZE)))
			break;
	}
	close(feeder->fd);
	return NULL;
}

static void read_pipe(struct readback *readback, const void *bytes, size_t size)
{
	struct feeder feeder = { bytes, size };
	pthread_t thread;
	char rest[4096];
	int ends[2];

	if (pipe(ends) || dup2(ends[0], STDIN_FILENO) < 0)
		err(1, "pipe");
	close(ends[0]);
	feeder.fd = ends[1];
	if (pthread_create(&thread, NULL, feed, &feeder))
		errx(1, "no thread");

	read_path(readback, "-");
	while (read(STDIN_FILENO, rest, sizeof(rest)) > 0)
		;
	pthread_join(thread, NULL);
}

void readback__run(struct readback *readback, const void *bytes, size_t size)
{
	int fd __autoclose = memfd_create("recording", 0);
	char path[32];

	if (readback->route == BY_PIPE) {
		read_pipe(readback, bytes, size);
		return;
	}

	if (fd < 0 || file__pwrite_all(fd, bytes, size, 0) || dup2(fd, STDIN_FILENO) < 0)
		err(1, "recording");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	read_path(readback, readback->route == BY_STDIN ? "-" : path);
}

void readback__deinit(struct readback *readback)
{
	if (readback->is_open)
		session__close(&readback->session);
	buf__deinit(&readback->messages);
	buf__deinit(&readback->samples);
}
