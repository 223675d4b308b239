// SPDX-License-Identifier: GPL-2.0-only
/* stopwatch COMMAND...: runs it without its stdout, and prints wall and CPU seconds and peak MiB. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC), status;
	double start = now();
	struct rusage usage;
	pid_t pid;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: stopwatch COMMAND...");

	pid = fork();
	if (!pid) {
		if (dup2(nowhere, STDOUT_FILENO) >= 0)
			execvp(argv[1], argv + 1);
		err(EXIT_FAILURE, "%s", argv[1]);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0)
		err(EXIT_FAILURE, "%s", argv[1]);

	printf("%.6f %.6f %.1f\n", now() - start, seconds(usage.ru_utime) + seconds(usage.ru_stime),
	       (double)usage.ru_maxrss / 1024);
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
