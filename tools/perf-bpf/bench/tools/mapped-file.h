/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording that the benchmark has just made, and so trusts. */
#ifndef PERF_BPF_BENCH_TOOLS_MAPPED_FILE_H
#define PERF_BPF_BENCH_TOOLS_MAPPED_FILE_H

#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "format/record.h"

static inline const struct file_header *map_recording(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const struct file_header *header;
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		err(EXIT_FAILURE, "%s", path);
	header = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (header == MAP_FAILED || header->magic != PERF_FILE_MAGIC ||
	    header->size != sizeof(*header))
		errx(EXIT_FAILURE, "%s is not a perf.data file", path);
	*size = st.st_size;
	return header;
}

#endif
