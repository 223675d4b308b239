/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Output files. Every -o option goes through here, because we often run as root in a folder where
 * other users can make names. outfile-target.h has the rules for what we refuse to write to.
 *
 * A result that is made in memory needs only outfile__save(). One that is written as it comes:
 *
 *	err = outfile__open(&out, path, &opts);
 *	err = err ?: start_what_may_fail();
 *	err = err ?: outfile__commit(&out);
 *	...
 *	outfile__close(&out);
 *
 * Closing it before the commit puts back what was there. While it is open, the file is locked
 * against our other processes. All of these report their errors, except for -ENOMEM and -EPIPE.
 */
#ifndef PERF_BPF_BASE_OUTFILE_H
#define PERF_BPF_BASE_OUTFILE_H

#include "base/buf.h"

struct outfile_opts {
	/* Nobody else may read it. It may be written before the commit; other files may not. */
	bool is_private;
	bool keeps_old; /* a private file's predecessor becomes PATH.old */
	bool appends;
	bool needs_regular; /* refuse a FIFO or a device */
	bool is_folder; /* a private one, as data-folder.h has it; @fd is then its main file */
};

struct outfile {
	int fd;
	char *path; /* with symbolic links followed */
	bool is_regular;
	bool is_descriptor; /* so @path is no name that it could give to another file */
	int folder; /* -1 unless it is one */

	/* What a commit has to finish, or a close without one to undo. */
	bool is_committed;
	bool is_new; /* we created it */
	bool was_empty; /* and so may be written before the commit */
	bool needs_truncating;
	char *old_path; /* the new name of the file that was at @path, if it is kept */
	char *discarded_path; /* a temporary name for the file that the commit deletes */
	int discarded_fd;
};

#define NO_OUTFILE ((struct outfile){ .fd = -1, .folder = -1, .discarded_fd = -1 })

/* Close @out even if this fails. SIGINT, SIGTERM and SIGHUP can end the wait for a FIFO's reader. */
int outfile__open(struct outfile *out, const char *path, const struct outfile_opts *opts);

/* Creates a part in its folder, and returns the descriptor. */
int outfile__create_part(struct outfile *out, u32 number);

/* Gives up what was there before. Does nothing the second time, or for NO_OUTFILE. */
int outfile__commit(struct outfile *out);

/* Gives a committed file another name. */
int outfile__rename(struct outfile *out, const char *path);

/* Fails if the last writes did, which NFS tells only now. Leaves NO_OUTFILE. */
int outfile__close(struct outfile *out);

/* Makes @path hold all of @contents, or leaves it as it was. It keeps its owner, mode and links. */
int outfile__save(const char *path, const struct buf *contents);

/* Fails if @path is the recording at @input under any name. */
int outfile__check(const char *path, const char *input);

#endif
