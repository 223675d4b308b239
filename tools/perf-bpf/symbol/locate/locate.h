/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the files of a recorded object on this machine, and never takes another build's. */
#ifndef PERF_BPF_SYMBOL_LOCATE_LOCATE_H
#define PERF_BPF_SYMBOL_LOCATE_LOCATE_H

#include "symbol/elf/elf-file.h"
#include "symbol/locate/search.h"

/*
 * Both return 0 or -ENOMEM, and leave @file closed if they find nothing.
 *
 * The first looks for the object itself. The second looks for a file with @section, be that a debug
 * file or the object. @code may be closed. Both ask debuginfod last.
 */
int search__open_code(struct search *search, struct elf_file *file);
int search__open_debug(const struct search *search, const struct elf_file *code,
		       const char *section, struct elf_file *file);

/* Likewise for the file into which dwz has moved what several debug files had in common. */
int search__open_shared(const struct search *search, const char *path, const struct build_id *id,
			struct elf_file *file);

/* Likewise for a .dwo or .dwp file of an object of @owner's. The caller checks its units' ids. */
int search__open_split(const struct search *search, const char *folder, const char *name,
		       uid_t owner, struct elf_file *file);

/* The very inode, by its path or through the process. Returns a descriptor, or else less than 0. */
int dso__open_mapped_file(const struct dso *dso);

#endif
