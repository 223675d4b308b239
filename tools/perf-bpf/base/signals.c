// SPDX-License-Identifier: GPL-2.0-only
#include "base/signals.h"

#include <sys/signalfd.h>

#include "base/file.h"
#include "base/log.h"

/* It runs only on threads that have not blocked the signal, and the main thread has. */
static void pass_to_main_thread(int number)
{
	tgkill(getpid(), getpid(), number);
}

static void set_handlers(const struct signals *signals, sighandler_t handler)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	for (int number = 1; number < NSIG; number++) {
		if (sigismember(&signals->caught, number) > 0)
			sigaction(number, &action, NULL);
	}
}

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

static int block_and_open(struct signals *signals, const sigset_t *set)
{
	*signals = (struct signals){ signalfd(-1, set, SFD_CLOEXEC | SFD_NONBLOCK), *set };
	if (signals->fd < 0)
		return last_error();
	pthread_sigmask(SIG_BLOCK, set, &signals->old_mask);
	return 0;
}

int signals__catch(struct signals *signals, const int *numbers)
{
	sigset_t set;
	int err;

	sigemptyset(&set);
	for (; *numbers; numbers++) {
		if (!is_ignored(*numbers))
			sigaddset(&set, *numbers);
	}

	err = block_and_open(signals, &set);
	if (err)
		return err;
	set_handlers(signals, pass_to_main_thread);
	signals->has_handlers = true;
	return 0;
}

int signals__catch_terminating(struct signals *signals, int another)
{
	sigset_t set;

	/*
	 * Even if they are ignored. A shell ignores SIGINT in a script's background jobs, and yet
	 * "perf record & ...; kill -INT $!" is how many people run perf.
	 */
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);

	/* So that a write fails with an error that we can report, instead of killing us. */
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);

	if (!is_ignored(SIGHUP)) /* nohup */
		sigaddset(&set, SIGHUP);
	if (another)
		sigaddset(&set, another);
	return block_and_open(signals, &set);
}

void signals__release(struct signals *signals)
{
	if (signals->fd < 0)
		return;
	while (signals__take(signals))
		;
	if (signals->has_handlers)
		set_handlers(signals, SIG_DFL);
	pthread_sigmask(SIG_SETMASK, &signals->old_mask, NULL);
	close_fd(&signals->fd);
}

int signals__take(const struct signals *signals)
{
	struct signalfd_siginfo info;

	return read(signals->fd, &info, sizeof(info)) > 0 ? (int)info.ssi_signo : 0;
}
