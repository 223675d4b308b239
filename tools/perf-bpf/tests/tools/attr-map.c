// SPDX-License-Identifier: GPL-2.0-only
/*
 * attr-map check [PATH]: prints what bperf_attr_map__check() says.
 * attr-map lock PATH COMMAND...: runs the command while the map is locked.
 */
#include <bpf/bpf.h>
#include <bpf_perf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/types.h"

static int check(const char *path)
{
	struct bperf_error error;
	int size = bperf_attr_map__check(path, &error);

	if (size < 0)
		errx(EXIT_FAILURE, "%s: %s", strerrorname_np(-size), error.text);
	return printf("%d\n", size) < 0;
}

int main(int argc, char **argv)
{
	int fd;

	if (argc >= 2 && streq(argv[1], "check"))
		return check(argv[2]);
	if (argc < 4 || !streq(argv[1], "lock"))
		errx(EXIT_FAILURE, "usage: attr-map check [PATH] | lock PATH COMMAND...");

	/* The command holds the lock itself, through a descriptor that it knows nothing of. */
	fd = bpf_obj_get(argv[2]);
	if (fd < 0 || fcntl(fd, F_SETFD, 0) || flock(fd, LOCK_EX))
		err(EXIT_FAILURE, "cannot lock %s", argv[2]);
	execvp(argv[3], argv + 3);
	err(EXIT_FAILURE, "cannot run %s", argv[3]);
}
