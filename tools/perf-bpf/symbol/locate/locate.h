/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the files of a recorded object on this machine, and never takes another build's. */
#ifndef PERF_BPF_SYMBOL_LOCATE_LOCATE_H
#define PERF_BPF_SYMBOL_LOCATE_LOCATE_H

#include <limits.h>

#include "env/env.h"
#include "machine/dso.h"
#include "symbol/elf/elf-file.h"

/* What the recording says of its machine. It is a copy, so the perf_env may change meanwhile. */
struct origin {
	char release[128]; /* each is "" if unknown */
	char hostname[128];
	char arch[32];
};

struct origin origin__of(const struct perf_env *env);

/* False if the recording names another kernel release or host than this. */
bool origin__may_be_here(const struct origin *origin);

struct search_roots {
	const char *symfs; /* "" for none */
	char cache[PATH_MAX]; /* perf's, by build id; "" for none */
};

void search_roots__init(struct search_roots *roots, const char *symfs);

struct search {
	const struct search_roots *roots;
	const struct dso *dso;
	struct origin origin;
	struct build_id build_id; /* the recording's, or else that of the code that was found */
};

struct search search__for(const struct search_roots *roots, const struct perf_env *env,
			  const struct dso *dso);

/*
 * Both return 0 or -ENOMEM, and leave @file closed if they find nothing.
 *
 * The first looks for the object itself, and warns if there is only another build of it. The second
 * looks for a file with @section, be that a debug file or the object. @code may be closed.
 */
int search__open_code(struct search *search, struct elf_file *file);
int search__open_debug(const struct search *search, const struct elf_file *code,
		       const char *section, struct elf_file *file);

/* Likewise for the file into which dwz has moved what several debug files had in common. */
int search__open_shared(const struct search *search, const char *path, const struct build_id *id,
			struct elf_file *file);

#endif
