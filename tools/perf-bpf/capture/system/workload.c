// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/workload.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/fd-limit.h"
#include "base/file.h"
#include "base/log.h"

#define STATUS_NOT_RUN 127
#define STATUS_SIGNALLED 128

static int cannot_run(const char *name, int err)
{
	return pr_fail(err, "cannot run '%s': %s; check its name, its mode and PATH", name,
		       strerror(-err));
}

bool command_may_exist(const char *name)
{
	const char *folders = getenv("PATH");
	char path[PATH_MAX];

	if (strchr(name, '/'))
		return !access(name, F_OK) || errno != ENOENT;

	for (int len; folders; folders += len + 1) {
		len = strcspn(folders, ":");
		snprintf(path, sizeof(path), "%.*s%s%s", len, folders, len ? "/" : "", name);
		if (!access(path, F_OK))
			return true;
		if (!folders[len])
			return false;
	}
	return true;
}

/*
 * The child waits on a socket, which closes on exec. So if the parent reads anything back, it is
 * exec's errno.
 */
static __attribute__((noreturn)) void run_child(char *const *argv, int gate, bool spare_stdout)
{
	sigset_t none;
	int err;
	char go;

	sigemptyset(&none);
	if (file__read_full(gate, &go, 1) != 1)
		_exit(STATUS_NOT_RUN);

	sigprocmask(SIG_SETMASK, &none, NULL);
	if (!spare_stdout || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execvp(argv[0], argv);
	err = last_error();
	file__write_all(gate, &err, sizeof(err));
	_exit(STATUS_NOT_RUN);
}

int workload__prepare(struct workload *workload, char *const *argv, bool spare_stdout)
{
	int ends[2], err;
	pid_t pid;

	workload->name = argv[0];

	/*
	 * An early check for a mistyped command, before we touch the last recording. exec may still
	 * fail.
	 */
	if (!command_may_exist(argv[0]))
		return cannot_run(argv[0], -ENOENT);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return last_error();

	/* If our parent left SIGCHLD ignored, the kernel would discard the exit status. */
	signal(SIGCHLD, SIG_DFL);

	pid = fork();
	if (!pid) {
		close(ends[0]);
		fd_limit__restore();
		run_child(argv, ends[1], spare_stdout);
	}
	err = last_error();
	close(ends[1]);
	workload->gate = ends[0];
	if (pid < 0)
		return pr_fail(err, "cannot fork: %s; raise 'ulimit -u'", strerror(-err));

	workload->pid = pid;
	workload->pidfd = syscall(SYS_pidfd_open, pid, 0);
	return 0;
}

int workload__start(struct workload *workload)
{
	int err = 0;

	if (send(workload->gate, "", 1, MSG_NOSIGNAL) == 1)
		file__read_full(workload->gate, &err, sizeof(err));
	close_fd(&workload->gate);
	return err ? cannot_run(workload->name, err) : 0;
}

static bool reap(struct workload *workload, int flags)
{
	int status = 0;

	if (!workload->pid)
		return true;
	if (!TEMP_FAILURE_RETRY(waitpid(workload->pid, &status, flags)))
		return false;

	workload->pid = 0;
	workload->status = WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) :
						 WEXITSTATUS(status);
	return true;
}

bool workload__has_ended(struct workload *workload)
{
	return reap(workload, WNOHANG);
}

void workload__ask_to_end(const struct workload *workload)
{
	if (!workload->pid)
		return;
	kill(workload->pid, workload->gate < 0 ? SIGTERM : SIGKILL);
	kill(workload->pid, SIGCONT);
}

void workload__deinit(struct workload *workload)
{
	workload__ask_to_end(workload);
	close_fd(&workload->gate);
	reap(workload, 0);
	close_fd(&workload->pidfd);
}
