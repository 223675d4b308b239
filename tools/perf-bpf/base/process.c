// SPDX-License-Identifier: GPL-2.0-only
#include "base/process.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"

#define PF_FORKNOEXEC 0x40

/* Of the fields after the name: the parent, the flags, and the start in clock ticks since boot. */
#define STAT_FORMAT \
	") %*c %u %*s %*s %*s %*s %u %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu"

static char *read_text(int dir, const char *name, struct buf *text)
{
	int fd __autoclose = file__open_regular_at(dir, name, 0);

	return (char *)(fd < 0 || file__read_fd(fd, text) ? "" : buf__string(text));
}

static u64 nsec_since(clockid_t clock, u64 then)
{
	struct timespec time;
	u64 now;

	clock_gettime(clock, &time);
	now = time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
	return now - min(now, then);
}

bool process__origin(int dir, struct process_origin *origin)
{
	struct buf text __autobuf = {};
	const char *fields = strrchr(read_text(dir, "stat", &text), ')');
	u32 flags;
	u64 ticks;

	if (!fields || sscanf(fields, STAT_FORMAT, &origin->parent, &flags, &ticks) != 3)
		return false;
	origin->age = nsec_since(CLOCK_BOOTTIME, ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)));
	origin->started = nsec_since(CLOCK_REALTIME, origin->age);
	origin->has_execed = !(flags & PF_FORKNOEXEC);
	return true;
}

u32 process__own_pid(int dir, u32 otherwise)
{
	struct buf text __autobuf = {};
	char *field = strstr(read_text(dir, "status", &text), "\nNSpid:");
	u32 pid = otherwise;

	/* There is one for each namespace, from the outside in. */
	for (field = field ? field + strlen("\nNSpid:") : NULL; field && *field == '\t';)
		pid = strtoul(field + 1, &field, 10);
	return pid;
}

bool folder__is_our_tmp(int folder)
{
	struct stat theirs, ours;

	return !fstat(folder, &theirs) && !stat("/tmp", &ours) && theirs.st_dev == ours.st_dev &&
	       theirs.st_ino == ours.st_ino;
}
