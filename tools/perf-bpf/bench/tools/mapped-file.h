/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording that the benchmark has just made, and so trusts. */
#ifndef PERF_BPF_BENCH_TOOLS_MAPPED_FILE_H
#define PERF_BPF_BENCH_TOOLS_MAPPED_FILE_H

#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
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

/* Starts a recording that is like @file, but for its records. Add those, and call end_copy(). */
static inline struct buf begin_copy(const char *path, const struct file_header *file)
{
	struct buf out = buf__for_fd(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));

	if (out.fd < 0)
		err(EXIT_FAILURE, "%s", path);
	buf__add(&out, file, file->data.offset);
	return out;
}

static inline void end_copy(struct buf *out, const struct file_header *file, size_t size,
			    u64 new_data_size)
{
	const u8 *at = (const u8 *)file + file->data.offset + file->data.size;
	struct file_header header = *file;

	for (int bit = 0; bit < FEATURE_BITS; bit++) {
		struct file_section section;

		if (!(file->features[bit / 64] & BIT(bit % 64)))
			continue;
		memcpy(&section, at, sizeof(section));
		section.offset += new_data_size - file->data.size;
		buf__add(out, &section, sizeof(section));
		at += sizeof(section);
	}
	buf__add(out, at, (const u8 *)file + size - at);

	header.data.size = new_data_size;
	errno = -(buf__flush(out) ?: file__pwrite_all(out->fd, &header, sizeof(header), 0));
	if (errno)
		err(EXIT_FAILURE, "cannot write the copy");
	buf__deinit(out);
}

#endif
