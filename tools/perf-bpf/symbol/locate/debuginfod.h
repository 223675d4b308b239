/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Downloads by build id from the servers in $DEBUGINFOD_URLS, into libdebuginfod's own cache. The library
 * needs curl and some thirty others, so it is loaded at the first download.
 *
 * No download may take longer than $DEBUGINFOD_MAXTIME, and none begins once they have taken that long
 * together. They show their progress on a terminal. Any number of threads may ask, and take turns.
 */
#ifndef PERF_BPF_SYMBOL_LOCATE_DEBUGINFOD_H
#define PERF_BPF_SYMBOL_LOCATE_DEBUGINFOD_H

#include "format/abi.h"

enum download_kind {
	DOWNLOAD_DEBUG,
	DOWNLOAD_CODE,
	DOWNLOAD_SOURCE,
};

struct download {
	enum download_kind kind;
	const struct build_id *id;
	const char *path; /* of the source file, as DWARF has it; else the object's, for messages */
};

struct debuginfod;

/* Sets @debuginfod to NULL if no server is named. It may call setenv(), so no other thread may be at work. */
int debuginfod__new(struct debuginfod **debuginfod);
void debuginfod__delete(struct debuginfod *debuginfod);

/* The path of the local copy, which the caller frees. NULL if there is none, or @debuginfod is NULL. */
char *debuginfod__fetch(struct debuginfod *debuginfod, const struct download *download);

#endif
