// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/greeter.h"

#include <fcntl.h>
#include <poll.h>

#include "base/file.h"
#include "base/log.h"

struct load {
	u32 prog_id; /* 0 ends the thread */
	u32 pid;
};

int greeter__init(struct greeter *greeter)
{
	*greeter = NO_GREETER;
	if (pipe2(greeter->queue, O_CLOEXEC) || fcntl(greeter->queue[1], F_SETFL, O_NONBLOCK))
		return last_error();
	return 0;
}

void greeter__deinit(struct greeter *greeter)
{
	greeter__serve(greeter, NULL);
	close_fd(&greeter->queue[0]);
	close_fd(&greeter->queue[1]);
}

static void *greet(void *arg)
{
	struct greeter *greeter = arg;
	struct load load;

	while (file__read_full(greeter->queue[0], &load, sizeof(load)) == sizeof(load) &&
	       load.prog_id)
		survey__loaded(greeter->survey, load.prog_id, load.pid);
	return NULL;
}

static int enqueue(struct greeter *greeter, struct load load)
{
	return file__write_all(greeter->queue[1], &load, sizeof(load));
}

int greeter__serve(struct greeter *greeter, struct survey *survey)
{
	int err;

	if (greeter->survey) {
		while (enqueue(greeter, (struct load){}) == -EAGAIN)
			poll(&(struct pollfd){ greeter->queue[1], POLLOUT }, 1, -1);
		pthread_join(greeter->thread, NULL);
	}

	greeter->survey = survey;
	err = survey ? -pthread_create(&greeter->thread, NULL, greet, greeter) : 0;
	if (err)
		greeter->survey = NULL;
	return err;
}

void greeter__queue(struct greeter *greeter, u32 prog_id, u32 pid)
{
	if (prog_id)
		enqueue(greeter, (struct load){ prog_id, pid });
}
