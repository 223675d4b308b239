// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/interrupts.h"

#include <sys/signalfd.h>

#include "base/file.h"
#include "base/log.h"

/* SIGPIPE and SIGXFSZ are among them so that a write fails, and does not kill us. */
int interrupts__hold(struct interrupts *interrupts, int another)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	if (another)
		sigaddset(&set, another);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN) /* as by nohup */
		sigaddset(&set, SIGHUP);

	interrupts->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (interrupts->fd < 0)
		return pr_fail(last_error(), "cannot wait for signals: %m; raise 'ulimit -n'");
	return -pthread_sigmask(SIG_BLOCK, &set, &interrupts->old_mask);
}

void interrupts__release(struct interrupts *interrupts)
{
	if (interrupts->fd < 0)
		return;
	while (interrupts__take(interrupts))
		;
	close_fd(&interrupts->fd);
	pthread_sigmask(SIG_SETMASK, &interrupts->old_mask, NULL);
}

int interrupts__take(const struct interrupts *interrupts)
{
	struct signalfd_siginfo info;

	return read(interrupts->fd, &info, sizeof(info)) > 0 ? (int)info.ssi_signo : 0;
}
