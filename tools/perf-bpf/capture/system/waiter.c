// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/waiter.h"

#include <poll.h>

#include "capture/system/clock.h"
#include "capture/system/kernfs.h"

/* Nothing tells us when a thread that is not our child ends. */
#define POLL_NSEC (50 * NSEC_PER_MSEC)

int waiter__init(struct waiter *waiter, const struct target_opts *target)
{
	*waiter = NO_WAITER;
	waiter->target = target;
	if (target->pids.ids.nr || target->tids.ids.nr)
		waiter->proc = kernfs__open_proc();
	return signals__catch_terminating(&waiter->signals, SIGCHLD);
}

void waiter__deinit(struct waiter *waiter)
{
	signals__release(&waiter->signals);
	close_fd(&waiter->proc);
}

/* A process's first thread stays a zombie for as long as any other runs. */
static bool any_alive(int proc, const struct id_list *tasks, bool are_processes)
{
	array__for_each(task, &tasks->ids) {
		struct buf status __autobuf = {};

		if (kernfs__read(proc, &status, "%u/status", *task))
			continue;
		if (!strstr(buf__string(&status), "\nState:\tZ") ||
		    (are_processes && !strstr(buf__string(&status), "\nThreads:\t1\n")))
			return true;
	}
	return false;
}

static bool has_ended(const struct waiter *waiter, struct workload *workload)
{
	if (workload)
		return workload__has_ended(workload);
	return waiter->proc >= 0 && !any_alive(waiter->proc, &waiter->target->pids, true) &&
	       !any_alive(waiter->proc, &waiter->target->tids, false);
}

static bool got_signal(const struct waiter *waiter)
{
	for (int number; (number = signals__take(&waiter->signals));) {
		if (number != SIGCHLD)
			return true;
	}
	return false;
}

/* Returns whether the control has a request. */
static bool sleep_until_woken(const struct waiter *waiter, u64 nsec)
{
	struct pollfd fds[] = { { waiter->control, POLLIN }, { waiter->signals.fd, POLLIN } };
	struct timespec limit = { min(nsec / NSEC_PER_SEC, INT32_MAX), nsec % NSEC_PER_SEC };

	ppoll(fds, ARRAY_SIZE(fds), &limit, NULL);
	return fds[0].revents;
}

enum wait_result waiter__wait(const struct waiter *waiter, struct workload *workload, u64 deadline)
{
	u64 longest = !workload && waiter->proc >= 0 ? POLL_NSEC : U64_MAX;

	for (;;) {
		u64 now = now_nsec();

		if (got_signal(waiter))
			return WAIT_INTERRUPTED;
		if (has_ended(waiter, workload))
			return WAIT_ENDED;
		if (now >= deadline)
			return WAIT_DEADLINE;
		if (sleep_until_woken(waiter, min(deadline - now, longest)))
			return WAIT_CONTROL;
	}
}
