// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/pager.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/file.h"

static const char *choose_pager(void)
{
	static const char *const usual[] = { "/usr/bin/pager", "/usr/bin/less" };
	const char *chosen = getenv("PERF_PAGER") ?: getenv("PAGER");

	for (size_t i = 0; !chosen && i < ARRAY_SIZE(usual); i++) {
		if (!access(usual[i], X_OK))
			chosen = usual[i];
	}
	return chosen && *chosen && !streq(chosen, "cat") ? chosen : NULL;
}

/*
 * The pager survives Ctrl-C. Wait for it before we die, or the shell would take the terminal while
 * it is still running.
 */
static void die_after_pager(int signal_nr)
{
	close(STDOUT_FILENO);
	wait(NULL);
	raise(signal_nr);
}

static pid_t spawn(const char *command, int input)
{
	const char *const argv[] = { "sh", "-c", command, NULL };
	posix_spawn_file_actions_t actions;
	pid_t pid = 0;

	if (setenv("LESS", "FRSX", false) || posix_spawn_file_actions_init(&actions))
		return 0;
	if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
	    posix_spawn(&pid, "/bin/sh", &actions, NULL, (char *const *)argv, environ))
		pid = 0;
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

/* If it cannot be started, the results still reach the terminal. */
struct pager pager__open(void)
{
	struct sigaction action = { .sa_handler = die_after_pager, .sa_flags = SA_RESETHAND };
	const char *command = isatty(STDOUT_FILENO) ? choose_pager() : NULL;
	struct pager pager = { .out = buf__for_fd(STDOUT_FILENO) };
	int ends[2];

	if (!command || pipe2(ends, O_CLOEXEC))
		return pager;

	pager.pid = spawn(command, ends[0]);
	if (pager.pid) {
		dup2(ends[1], STDOUT_FILENO);
		sigaction(SIGINT, &action, NULL);
		sigaction(SIGTERM, &action, NULL);
	}
	close(ends[0]);
	close(ends[1]);
	return pager;
}

void pager__close(struct pager *pager)
{
	buf__deinit(&pager->out);
	if (!pager->pid)
		return;

	close(STDOUT_FILENO);
	waitpid(pager->pid, NULL, 0);
	pager->pid = 0;
}
