// SPDX-License-Identifier: GPL-2.0-only
#include "base/fd-limit.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>

#include "base/file.h"

/* Enough for a walk down 64 levels of folders, or a file for each worker, and for our BPF objects. */
#define NR_RESERVED 128

/* The limit belongs to the whole process, so this is not passed around. */
static struct rlimit original;
static int first_reserved = INT_MAX;

u64 fd_limit__get(void)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur;
}

int fd_limit__init(void)
{
	int nr_free = 0;

	if (!getrlimit(RLIMIT_NOFILE, &original))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ original.rlim_max, original.rlim_max });

	/* Descriptors that we inherited may be anywhere, and are no use as a reserve. */
	first_reserved = min(fd_limit__get(), (u64)INT_MAX);
	while (first_reserved > 0 && nr_free < NR_RESERVED)
		nr_free += fcntl(--first_reserved, F_GETFD) < 0;
	return nr_free < NR_RESERVED ? -EMFILE : 0;
}

/* The kernel hands out the lowest free number, so the next one tells how many are in use. */
int fd_limit__check(size_t nr)
{
	int next_fd __autoclose = open("/", O_PATH | O_CLOEXEC);

	return next_fd < 0 || next_fd + nr > (size_t)first_reserved ? -EMFILE : 0;
}

void fd_limit__restore(void)
{
	if (original.rlim_max)
		setrlimit(RLIMIT_NOFILE, &original);
}
