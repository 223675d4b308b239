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

int signals__catch(struct signals *signals, const int *numbers)
{
	struct sigaction before;

	sigemptyset(&signals->caught);
	for (; *numbers; numbers++) {
		if (!sigaction(*numbers, NULL, &before) && before.sa_handler != SIG_IGN)
			sigaddset(&signals->caught, *numbers);
	}

	signals->fd = signalfd(-1, &signals->caught, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return last_error();
	pthread_sigmask(SIG_BLOCK, &signals->caught, NULL);
	set_handlers(signals, pass_to_main_thread);
	return 0;
}

void signals__release(struct signals *signals)
{
	while (signals__take(signals))
		;
	set_handlers(signals, SIG_DFL);
	pthread_sigmask(SIG_UNBLOCK, &signals->caught, NULL);
	close_fd(&signals->fd);
}

int signals__take(struct signals *signals)
{
	struct signalfd_siginfo info;

	return read(signals->fd, &info, sizeof(info)) > 0 ? (int)info.ssi_signo : 0;
}
