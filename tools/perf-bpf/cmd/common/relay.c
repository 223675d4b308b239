// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>

#include "base/file.h"
#include "base/log.h"

#define PIPE_SIZE (1 * MiB)

struct sender {
	struct relay *relay;
	int fd;
	int err;
};

static void *record(void *arg)
{
	struct sender *sender = arg;

	sender->err = recorder__run(sender->relay->recorder, &sender->relay->result);
	close_fd(&sender->fd);
	return NULL;
}

static int receive(int fd, relay_fn read, void *ctx)
{
	struct pollfd start = { fd, POLLIN };

	/*
	 * Wait for the first bytes. If the recorder fails at once it has said why, and a message
	 * about an empty recording would only confuse.
	 */
	if (TEMP_FAILURE_RETRY(poll(&start, 1, -1)) > 0 && !(start.revents & POLLIN))
		return -ENODATA;

	return read(ctx, source__of_fd(fd, "the live recording"));
}

static void drain(int fd)
{
	char unwanted[4096];

	while (file__read_full(fd, unwanted, sizeof(unwanted)) > 0)
		;
}

int relay__run(struct relay *relay, relay_fn read, void *ctx)
{
	struct sender sender = { relay };
	int from __autoclose = -1;
	pthread_t thread;
	int ends[2], err;

	/* Create the pipe only after the fork, or the command would hold it open until its exec. */
	if (pipe2(ends, O_CLOEXEC))
		return pr_fail(last_error(), "cannot make a pipe: %m; raise 'ulimit -n'");
	from = ends[0];
	relay->opts->output_fd = sender.fd = ends[1];
	fcntl(sender.fd, F_SETPIPE_SZ, PIPE_SIZE);

	err = -pthread_create(&thread, NULL, record, &sender);
	if (err) {
		close_fd(&sender.fd);
		return pr_fail(err, "cannot start a thread: %s; raise 'ulimit -u'", strerror(-err));
	}
	err = receive(from, read, ctx);

	recorder__stop(relay->recorder);
	drain(from);
	pthread_join(thread, NULL);
	return sender.err ?: err;
}
