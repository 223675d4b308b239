/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where the bytes of a recording come from: a path, an open descriptor or memory. The reader takes
 * any of them, so a live view is read in the same way as a file.
 *
 * Callers only describe a source, with one of the source__of_*() functions, and pass it on by value.
 * The rest is for data/. What a source refers to stays the caller's, and must last until the
 * reader has read all the records.
 */
#ifndef PERF_BPF_DATA_SOURCE_H
#define PERF_BPF_DATA_SOURCE_H

#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"

struct source {
	const char *name; /* for messages */
	const char *path; /* NULL unless it is opened by path */
	const void *memory; /* NULL unless it is in memory */
	int fd;

	/* Known once it is open. */
	bool is_seekable;
	u64 size; /* if it is seekable */
	u64 base; /* where the recording starts in a seekable @fd */
	struct stat stat; /* all zeroes for memory */
};

static inline struct source source__of_fd(int fd, const char *name)
{
	return (struct source){ name, .fd = fd };
}

/* "-" is standard input. */
static inline struct source source__of_path(const char *path)
{
	if (streq(path, "-"))
		return source__of_fd(STDIN_FILENO, "standard input");
	return (struct source){ path, path, .fd = -1 };
}

static inline struct source source__of_memory(const struct buf *bytes, const char *name)
{
	return (struct source){ name, .memory = bytes->data ?: "", .fd = -1, .size = bytes->len };
}

/* Opens a descriptor of its own, if it needs one. Close the source even if this fails. */
int source__open(struct source *source);
void source__close(struct source *source);

/*
 * Reads up to @size bytes from @offset. A source that is not seekable ignores @offset, goes on from
 * its last read, and may give less than will come. Returns how many bytes it read, 0 at the end.
 */
ssize_t source__read(const struct source *source, void *data, size_t size, u64 offset);

/* Likewise, but it gives fewer than @size bytes only at the end. */
ssize_t source__read_full(const struct source *source, void *data, size_t size, u64 offset);

/* False if source__read() would have to wait for a writer. */
bool source__is_ready(const struct source *source);

/*
 * Makes a pipe seekable, by copying it to a temporary file. @start holds the @size bytes that have
 * been read from it already.
 */
int source__spool(struct source *source, const void *start, size_t size);

#endif
