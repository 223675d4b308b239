// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/load-queue.h"

#include <fcntl.h>
#include <poll.h>

#include "base/file.h"
#include "base/log.h"

struct load {
	u32 prog_id; /* 0 ends the thread */
	u32 pid;
};

int load_queue__init(struct load_queue *queue)
{
	*queue = (struct load_queue){};
	queue->has_pipe = !pipe2(queue->pipe, O_CLOEXEC);
	return !queue->has_pipe || fcntl(queue->pipe[1], F_SETFL, O_NONBLOCK) ? last_error() : 0;
}

void load_queue__deinit(struct load_queue *queue)
{
	if (!queue->has_pipe)
		return;
	load_queue__deliver_to(queue, NULL);
	close_fd(&queue->pipe[0]);
	close_fd(&queue->pipe[1]);
}

static void *deliver_loads(void *arg)
{
	struct load_queue *queue = arg;
	struct load load;

	while (file__read_full(queue->pipe[0], &load, sizeof(load)) == sizeof(load) && load.prog_id)
		inventory__loaded(queue->inventory, load.prog_id, load.pid);
	return NULL;
}

static int enqueue(struct load_queue *queue, struct load load)
{
	return file__write_all(queue->pipe[1], &load, sizeof(load));
}

int load_queue__deliver_to(struct load_queue *queue, struct inventory *inventory)
{
	int err;

	if (queue->inventory) {
		while (enqueue(queue, (struct load){}) == -EAGAIN)
			poll(&(struct pollfd){ queue->pipe[1], POLLOUT }, 1, -1);
		pthread_join(queue->thread, NULL);
	}

	queue->inventory = inventory;
	err = inventory ? -pthread_create(&queue->thread, NULL, deliver_loads, queue) : 0;
	if (!err)
		return 0;
	queue->inventory = NULL;
	return pr_fail(err, "cannot start a thread: %s; raise 'ulimit -u' or -v", strerror(-err));
}

void load_queue__add(void *queue, u32 prog_id, u32 pid)
{
	if (prog_id)
		enqueue(queue, (struct load){ prog_id, pid });
}
