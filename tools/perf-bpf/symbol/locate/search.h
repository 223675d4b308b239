/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording says of an object and its machine, by which locate.h judges the files that it finds. */
#ifndef PERF_BPF_SYMBOL_LOCATE_SEARCH_H
#define PERF_BPF_SYMBOL_LOCATE_SEARCH_H

#include <limits.h>
#include <sys/stat.h>

#include "env/env.h"
#include "machine/dso.h"
#include "symbol/locate/debuginfod.h"

/* What the recording says of its machine. It is a copy, so the perf_env may change meanwhile. */
struct origin {
	char release[128]; /* each is "" if unknown */
	char hostname[128];
	char arch[32];
};

struct origin origin__of(const struct perf_env *env);

/* False if the recording names another kernel release or host than this. */
bool origin__may_be_here(const struct origin *origin);

/* Whether that machine can run code for the ELF @machine. True if it is unknown. */
bool origin__can_run(const struct origin *origin, u16 machine);

struct search_roots {
	const char *symfs; /* "" for none */
	char cache[PATH_MAX]; /* perf's, by build id; "" for none */
	struct debuginfod *debuginfod; /* NULL for none; borrowed */
	bool ignores_vmlinux;
};

void search_roots__init(struct search_roots *roots, const char *symfs);

/* Why the object itself was not found. */
enum search_miss {
	MISS_NO_FILE,
	MISS_OTHER_BUILD, /* the file at its path has another build id */
	MISS_OTHER_FILE, /* that file is not the one that was mapped, and no build id can tell more */
	MISS_NEVER_SEEN, /* the recorder could not open it */
};

struct search {
	const struct search_roots *roots;
	const struct dso *dso;
	struct origin origin;
	struct build_id build_id; /* the recording's, or else that of the code that was found */

	struct build_id made_up_id; /* if the recorder had no real one; see identity.h */
	time_t recorded_until; /* 0 if unknown */
	bool is_perfs; /* perf made the recording */

	/* search__open_code() sets these. */
	enum search_miss miss;
	bool distrusts_path; /* what is there, or named after it, belongs to another file */
	bool uses_untrusted; /* the code is from that part of the cache */
	bool uses_process; /* it is from a process that still runs, whose root may have a debug file */
};

struct search search__for(const struct search_roots *roots, const struct perf_env *env,
			  const struct dso *dso);

/* Sets @distrusts_path if the path meant another file to the process. --symfs overrules this. */
void search__check_path(struct search *search);

/* For an object without a build id. @fd is open for reading, and @st is its status. */
bool search__is_mapped_file(const struct search *search, int fd, const struct stat *st);

#endif
