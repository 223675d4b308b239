/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Works out a loaded program's inlined calls from object files. Start a search, offer it objects until
 * it is complete or there are no more, and take the result. Objects are matched by content, function by
 * function, so a program that was linked from several gets its calls from each. Nothing here prints.
 */
#ifndef PERF_BPF_SYMBOL_BPF_INLINES_H
#define PERF_BPF_SYMBOL_BPF_INLINES_H

#include "env/env.h"
#include "symbol/bpf/bpf-match.h"

struct wanted_func {
	char *name;
	struct loaded_func loaded;
	u32 *calls; /* the number of each line's call; NULL until the function has been found */
};

struct inlines_search {
	const struct prog *prog;
	ARRAY(struct wanted_func) funcs; /* those with lines, the main one first */
	struct inlines *found;
	struct inlines *refusal; /* the most telling problem so far */
	struct inlines *suspect; /* what to report if there is nothing else */
};

/* @env and @prog must outlive it. Returns 0 or -ENOMEM, and needs deinit either way. */
int inlines_search__init(struct inlines_search *search, const struct perf_env *env,
			 const struct prog *prog);
void inlines_search__deinit(struct inlines_search *search);

/* Takes what it can from @file. Returns 0 or -ENOMEM. */
int inlines_search__offer(struct inlines_search *search, struct bpf_object_file *file);

/* Notes an object that is too damaged to tell whether it is the one. Returns 0 or -ENOMEM. */
int inlines_search__suspect(struct inlines_search *search, const char *path, const char *problem);

bool inlines_search__is_complete(const struct inlines_search *search);

/*
 * Gives the caller the calls, or else the problem with an object that came close. @result is NULL if
 * there was none. Returns 0 or -ENOMEM.
 */
int inlines_search__take(struct inlines_search *search, struct inlines **result);

/* The objects that the user names with --bpf-object. When zeroed, it is empty. */
struct named_objects {
	struct bpf_object_file *files;
	size_t nr;
};

/* A file that cannot be opened is an error, and one that is damaged is a warning. Both are reported. */
int named_objects__open(struct named_objects *objects, const struct word_list *paths);
void named_objects__close(struct named_objects *objects);
int named_objects__offer(struct named_objects *objects, struct inlines_search *search);

#endif
