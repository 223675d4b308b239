/* SPDX-License-Identifier: GPL-2.0-only */
/* What object.c, finders.c and kept-objects.c share. Not for use elsewhere. */
#ifndef PERF_BPF_SYMBOL_OBJECT_STATE_H
#define PERF_BPF_SYMBOL_OBJECT_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "symbol/dwarf/dwarf-lines.h"
#include "symbol/go/go-table.h"
#include "symbol/object.h"

typedef _Atomic(const char *) atomic_string_t;

struct object {
	const struct object_context *context;
	const struct dso *dso;
	pthread_mutex_t lock;
	u32 nr_other_owners; /* see kept-objects.h */

	struct search search;
	struct elf_file code;
	struct elf_file named, debug, frames; /* each with its section; they may be the same file */
	u64 debug_shift;
	bool has_code, has_lines, has_cfi; /* or has looked for them */

	/* Once this is set, what follows it is read without the lock. */
	atomic_bool has_symbols;
	struct symtab symtab;
	atomic_string_t *shown; /* the name of each of those, once it has been asked for */

	/* For the kernel and modules, whose table may be replaced when a stream brings more. */
	_Atomic(const struct kernel_view *) view;
	atomic_size_t view_frames;

	struct hash_index shown_names; /* by the address of the name in the file */
	struct arena arena;
	struct dwarf_lines lines;
	struct cfi cfi;

	/* What a stripped object may still have. */
	struct elf_file mini;
	struct go_table go;
	bool has_go; /* or has looked for it */
};

static inline struct object *object__lock(struct object *object)
{
	pthread_mutex_lock(&object->lock);
	return object;
}

static inline void object__unlock(struct object **object)
{
	pthread_mutex_unlock(&(*object)->lock);
}

/* Holds the object's lock until the end of the scope. */
#define guard(object) \
	struct object *locked __cleanup(object__unlock) __unused_arg = object__lock(object)

/* These need the lock. */

/* Opens the object or its debug file, whichever has @section. @file stays closed if neither has. */
int object__open_with(struct object *object, const char *section, struct elf_file *file);

/* As symbolizer__lines(), but for an address as linked, and with names still mangled. */
int object__find_lines(struct object *object, u64 addr, struct source_line *lines, int room);

/* @name as it is shown: demangled, and with "@plt" for a stub. NULL when out of memory. */
const char *object__shown_name(struct object *object, const char *name, bool is_plt);

#endif
