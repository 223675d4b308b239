// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/bpf/bpf-inlines.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"

/* Static functions of linked files can share a name, but only a hostile object has more. */
#define MAX_NAMESAKES 16

static int add_wanted(struct inlines_search *search, const struct perf_env *env, u32 index)
{
	const struct btf *btf = perf_env__prog_btf(env, search->prog);
	struct prog_func func = prog__func(search->prog, index);
	struct buf name __autobuf = {};
	struct wanted_func *wanted;

	if (array__push(&search->funcs, (struct wanted_func){}))
		return -ENOMEM;
	wanted = &search->funcs.items[search->funcs.nr - 1];

	prog__func_name(search->prog, btf, index, &name);
	wanted->name = strdup(buf__string(&name));
	wanted->loaded.code = bytecode__of(search->prog, perf_env__is_big_endian(env));
	if (name.err || !wanted->name || bpf_lines__init(&wanted->loaded.lines, &func, btf))
		return -ENOMEM;

	if (!btf || !wanted->loaded.lines.entries.nr) {
		free(wanted->name);
		bpf_lines__deinit(&wanted->loaded.lines);
		search->funcs.nr--;
	}
	return 0;
}

int inlines_search__init(struct inlines_search *search, const struct perf_env *env,
			 const struct prog *prog)
{
	int err = 0;

	*search = (struct inlines_search){ prog };
	for (u32 i = 0; !err && i < prog__nr_funcs(prog); i++)
		err = add_wanted(search, env, i);
	return err;
}

void inlines_search__deinit(struct inlines_search *search)
{
	array__for_each(wanted, &search->funcs) {
		free(wanted->name);
		free(wanted->calls);
		bpf_lines__deinit(&wanted->loaded.lines);
	}
	array__deinit(&search->funcs);
	inlines__delete(search->found);
	inlines__delete(search->refusal);
	inlines__delete(search->suspect);
}

int inlines_search__suspect(struct inlines_search *search, const char *path, const char *problem)
{
	if (!search->suspect)
		search->suspect = inlines__new(search->prog->info.id, path, OBJECT_IS_DAMAGED,
					       problem);
	return search->suspect ? 0 : -ENOMEM;
}

bool inlines_search__is_complete(const struct inlines_search *search)
{
	array__for_each(wanted, &search->funcs) {
		if (!wanted->calls)
			return false;
	}
	return true;
}

/* The problems are in order: with the later ones, the object is known to be the right one. */
static int note_problem(struct inlines_search *search, const struct bpf_object_file *file,
			enum object_problem problem, const char *reason)
{
	if (search->refusal && search->refusal->problem >= problem)
		return 0;
	inlines__delete(search->refusal);
	search->refusal = inlines__new(search->prog->info.id, file->path, problem, reason);
	return search->refusal ? 0 : -ENOMEM;
}

/* Where one of the program's functions is in the object. */
struct func_match {
	const struct object_func *func; /* NULL if the object has none of its name */
	u32 *lines;
};

static int find_match(const struct bpf_object_file *file, const struct wanted_func *wanted,
		      struct func_match *match, struct buf *reason)
{
	const struct object_func *first = bpf_object_file__find(file, wanted->name);
	const struct object_func *end;
	int err = 0;

	if (!first)
		return 0;
	end = file->funcs.items + file->funcs.nr;
	match->lines = calloc(wanted->loaded.lines.entries.nr, sizeof(*match->lines));
	if (!match->lines)
		return -ENOMEM;

	for (const struct object_func *func = first;
	     func < end && func - first < MAX_NAMESAKES && streq(func->name, wanted->name);
	     func++) {
		reason->len = 0;
		match->func = func;
		err = object_func__match(func, &wanted->loaded, match->lines, reason);
		if (err != -ESTALE)
			break;
	}
	return err;
}

/* The first of @func's lines at or after @addr. */
static u32 line_from(const struct object_func *func, u64 addr)
{
	u32 low = 0, high = func->nr_lines;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (object_func__line_addr(func, middle) < addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Sets @calls to the innermost call of each of @func's lines. False if the ranges do not nest. */
static bool assign_calls(const struct object_func *func, const struct dwarf_inlines *dwarf,
			 u32 *calls)
{
	u64 budget = (u64)func->nr_lines * MAX_INLINED;

	array__for_each(range, &dwarf->ranges) {
		for (u32 i = line_from(func, range->start);
		     i < func->nr_lines && object_func__line_addr(func, i) < range->end; i++) {
			if (!budget--)
				return false;
			calls[i] = range->call;
		}
	}
	return true;
}

/*
 * Adds DWARF's call @number and those around it, so that calls in dead code are not saved. Returns its
 * new number, which @kept remembers, or -ENOMEM.
 */
static int keep_call(struct inlines *inlines, const struct dwarf_inlines *dwarf, int *kept,
		     u32 number)
{
	struct inlined_call call;
	int outer;

	if (!number || kept[number])
		return kept[number];
	call = dwarf->calls.items[number - 1];
	outer = keep_call(inlines, dwarf, kept, call.outer);
	call.outer = outer;
	return kept[number] = outer < 0 ? outer : inlines__add_call(inlines, call);
}

static int read_calls(struct inlines_search *search, struct bpf_object_file *file,
		      struct wanted_func *wanted, struct func_match *match)
{
	struct dwarf_inlines dwarf __cleanup(dwarf_inlines__deinit) = {};
	u32 *calls __autofree = calloc(match->func->nr_lines, sizeof(*calls));
	int *kept __autofree = NULL;
	int err = calls ? bpf_object_file__inlines(file, match->func, &dwarf) : -ENOMEM;

	if (err)
		return err;
	if (!assign_calls(match->func, &dwarf, calls))
		return bpf_object_file__fail(file, "the inlined calls in its DWARF overlap");
	if (!search->found)
		search->found = inlines__new(search->prog->info.id, file->path, OBJECT_IS_FINE, "");
	kept = calloc(dwarf.calls.nr + 1, sizeof(*kept));
	if (!search->found || !kept)
		return -ENOMEM;

	for (size_t i = 0; i < wanted->loaded.lines.entries.nr; i++) {
		int number = keep_call(search->found, &dwarf, kept, calls[match->lines[i]]);

		if (number < 0)
			return number;
		match->lines[i] = number;
	}
	wanted->calls = take_pointer(match->lines);
	return 0;
}

/* Unrelated programs share names such as "xdp_main", but then rarely their source file's too. */
static bool is_same_source(const struct wanted_func *wanted, const struct object_func *func)
{
	return func && func->nr_lines &&
	       streq(basename(func->lines->file),
		     basename(wanted->loaded.lines.entries.items->file));
}

static int use_object(struct inlines_search *search, struct bpf_object_file *file,
		      struct func_match *matches)
{
	struct buf reason __autobuf = {};
	int err = 0;

	for (size_t i = 0; i < search->funcs.nr; i++) {
		const struct wanted_func *wanted = &search->funcs.items[i];
		bool is_rebuilt;

		err = wanted->calls ? 0 : find_match(file, wanted, &matches[i], &reason);
		if (err && err != -ESTALE)
			return err;
		if (!err)
			continue;

		/* A namesake from another file is just not ours. In another build, nothing is to be trusted. */
		is_rebuilt = is_same_source(wanted, take_pointer(matches[i].func));
		err = is_rebuilt || file->is_named ?
			      reason.err ?:
			      note_problem(search, file, OBJECT_IS_REBUILT, buf__string(&reason)) :
			      0;
		if (err || is_rebuilt)
			return err;
	}

	for (size_t i = 0; !err && i < search->funcs.nr; i++) {
		if (matches[i].func)
			err = read_calls(search, file, &search->funcs.items[i], &matches[i]);
	}
	if (err == -ENODATA)
		return note_problem(search, file, OBJECT_HAS_NO_DWARF, "");
	return err == -EBADMSG ? note_problem(search, file, OBJECT_IS_DAMAGED, file->problem) : err;
}

int inlines_search__offer(struct inlines_search *search, struct bpf_object_file *file)
{
	struct func_match *matches __autofree = calloc(search->funcs.nr + 1, sizeof(*matches));
	int err = matches ? use_object(search, file, matches) : -ENOMEM;

	for (size_t i = 0; matches && i < search->funcs.nr; i++)
		free(matches[i].lines);
	return err;
}

int inlines_search__take(struct inlines_search *search, struct inlines **result)
{
	bool is_damaged = search->refusal && search->refusal->problem == OBJECT_IS_DAMAGED;

	*result = NULL;
	if (!search->found || !search->funcs.items[0].calls ||
	    (is_damaged && !inlines_search__is_complete(search))) {
		*result = search->refusal ? take_pointer(search->refusal) :
					    take_pointer(search->suspect);
		return 0;
	}

	array__for_each(wanted, &search->funcs) {
		for (size_t i = 0; i < wanted->loaded.lines.entries.nr; i++) {
			if (inlines__add_entry(search->found,
					       wanted->loaded.lines.entries.items[i].index,
					       wanted->calls ? wanted->calls[i] : 0))
				return -ENOMEM;
		}
	}
	*result = take_pointer(search->found);
	return 0;
}

static int open_named(struct bpf_object_file *file, const char *path)
{
	int fd __autoclose = file__open_regular(path), err = min(fd, 0);
	struct stat st;

	if (!err)
		err = fstat(fd, &st) ? last_error() :
				       bpf_object_file__read(file, path, fd, 0, st.st_size);
	file->is_named = true;

	if (err == -EBADMSG)
		object_problem__warn(OBJECT_IS_DAMAGED, path, file->problem);
	else if (!err && !file->funcs.nr)
		object_problem__warn(OBJECT_HAS_NO_DWARF, path, "");
	else if (err && err != -ENOMEM && err != -EMFILE)
		return pr_fail(err,
			       "cannot read %s: %s; --bpf-object takes a file that clang -g made",
			       path, err == -EINVAL ? "it is no regular file" : strerror(-err));
	return err == -EBADMSG ? 0 : err;
}

int named_objects__open(struct named_objects *objects, const struct word_list *paths)
{
	int err = 0;

	*objects = (struct named_objects){ calloc(paths->words.nr + 1, sizeof(*objects->files)) };
	if (!objects->files)
		return -ENOMEM;
	array__for_each(path, &paths->words)
		err = err ?: open_named(&objects->files[objects->nr++], *path);
	return err;
}

void named_objects__close(struct named_objects *objects)
{
	for (size_t i = 0; i < objects->nr; i++)
		bpf_object_file__close(&objects->files[i]);
	free(objects->files);
	*objects = (struct named_objects){};
}

int named_objects__offer(struct named_objects *objects, struct inlines_search *search)
{
	int err = 0;

	for (size_t i = 0; !err && i < objects->nr; i++)
		err = inlines_search__offer(search, &objects->files[i]);
	return err;
}
