// SPDX-License-Identifier: GPL-2.0-only
/* mapper FILE: maps and unmaps it many times, and prints the nanoseconds that each time took. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "capture/system/clock.h"

#define TIMES 100000

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	u64 start = now_nsec();

	if (fd < 0)
		errx(EXIT_FAILURE, "usage: mapper FILE");
	for (int i = 0; i < TIMES; i++) {
		void *at = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);

		if (at == MAP_FAILED || munmap(at, 1))
			err(EXIT_FAILURE, "cannot map %s", argv[1]);
	}
	return printf("%llu\n", (now_nsec() - start) / TIMES) < 0;
}
