// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * perf only uses an attr map whose key is as large as the perf_event_attr that it was built with,
 * and the map stays until the next boot. So whoever makes it asks perf first.
 */
#include <fcntl.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>

#include "internal.h"

/* PERF_ATTR_SIZE_VER8, which perf 6.12 has. */
#define USUAL_KEY_SIZE 136

/* A perf that cannot share counters stops at the first option. Any other prints an attr. */
static pid_t spawn_perf(int output)
{
	static const char *const argv[] = {
		"perf", "stat", "--bpf-counters", "--no-bpf-counters", "-vv", "-e", "dummy:u",
		"true", NULL,
	};
	posix_spawn_file_actions_t actions;
	pid_t pid;

	if (posix_spawn_file_actions_init(&actions))
		return -1;
	if (posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
	    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) ||
	    posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ))
		pid = -1;
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

/* Takes @fd, and reads it to its end. */
static unsigned long read_size(int fd)
{
	static const char label[] = "  size ";
	FILE *output = fdopen(fd, "r");
	unsigned long size = 0;
	char line[256];

	if (!output) {
		close(fd);
		return 0;
	}
	while (fgets(line, sizeof(line), output)) {
		if (!size && !strncmp(line, label, strlen(label)))
			size = strtoul(line + strlen(label), NULL, 10);
	}
	fclose(output);
	return size;
}

__u32 bperf_key__best_size(void)
{
	unsigned long size;
	int ends[2];
	pid_t pid;

	/* A program with more privilege than its user must not run what that user's PATH names. */
	if (getauxval(AT_SECURE) || pipe2(ends, O_CLOEXEC))
		return USUAL_KEY_SIZE;

	pid = spawn_perf(ends[1]);
	close(ends[1]);
	size = read_size(ends[0]);
	if (pid > 0)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return size >= PERF_ATTR_SIZE_VER0 && size <= MAX_KEY_SIZE ? size : USUAL_KEY_SIZE;
}
