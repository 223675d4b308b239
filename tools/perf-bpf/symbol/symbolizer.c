// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/symbolizer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/log.h"
#include "symbol/bpf-source.h"
#include "symbol/kept-objects.h"
#include "symbol/object.h"

struct object_entry {
	const struct dso *dso;
	struct object *object;
};

struct symbolizer {
	struct object_context context;

	pthread_mutex_t lock; /* of the index only: never held while an object loads */
	struct hash_index objects;
	ARRAY(struct object *) all_objects;
	_Atomic(const struct object_entry *) recent[256]; /* so that most look-ups need no lock */
	struct arena entries;

	struct bpf_sources *bpf;
};

static int check_symfs(const char *path)
{
	struct stat st;

	if (!path || (!stat(path, &st) && S_ISDIR(st.st_mode)))
		return 0;
	return pr_fail(-ENOTDIR,
		       "%s is not a folder; --symfs takes one that stands for the recorded machine's /",
		       path);
}

int symbolizer__new(struct symbolizer **result, const struct perf_env *env,
		    const struct symbolizer_opts *opts)
{
	struct symbolizer *symbolizer = malloc(sizeof(*symbolizer));
	struct object_context *context;
	int err;

	*result = NULL;
	if (!symbolizer)
		return -ENOMEM;
	*symbolizer = (struct symbolizer){
		.context = { .env = env, .opts = *opts },
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	context = &symbolizer->context;

	elf_version(EV_CURRENT);
	search_roots__init(&context->roots, opts->symfs);
	context->roots.ignores_vmlinux = opts->ignores_vmlinux;
	context->opts.vmlinux = opts->ignores_vmlinux ? NULL : opts->vmlinux;
	context->jit = jit__new(env, &context->opts);
	err = context->jit ? check_symfs(opts->symfs) : -ENOMEM;
	if (!err && !opts->no_downloads)
		err = debuginfod__new(&context->roots.debuginfod);
	err = err ?: kernel_names__new(&context->kernel, env, &context->roots, &context->opts);
	err = err ?: bpf_sources__new(&symbolizer->bpf, env, opts);
	if (err)
		symbolizer__delete(symbolizer);
	else
		*result = symbolizer;
	return err;
}

void symbolizer__delete(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;

	bpf_sources__delete(symbolizer->bpf);
	array__for_each(object, &symbolizer->all_objects)
		object__delete(*object);
	array__deinit(&symbolizer->all_objects);
	hash_index__deinit(&symbolizer->objects);
	arena__deinit(&symbolizer->entries);

	jit__delete(symbolizer->context.jit);
	kernel_names__delete(symbolizer->context.kernel);
	debuginfod__delete(symbolizer->context.roots.debuginfod);
	free(symbolizer);
}

void symbolizer__prefetch(struct symbolizer *symbolizer, const struct dso *kernel)
{
	kernel_names__prefetch(symbolizer->context.kernel, kernel);
}

const struct perf_env *symbolizer__env(const struct symbolizer *symbolizer)
{
	return symbolizer->context.env;
}

struct jit *symbolizer__jit(const struct symbolizer *symbolizer)
{
	return symbolizer->context.jit;
}

static const struct object_entry *add_object(struct symbolizer *symbolizer, const struct dso *dso)
{
	struct object_entry *entry = arena__alloc(&symbolizer->entries, sizeof(*entry));
	struct kept_objects *kept = symbolizer->context.opts.kept_objects;
	struct object *object = kept && dso->kind == DSO_FILE ?
					kept_objects__get(kept, dso) :
					object__new(&symbolizer->context, dso);

	if (!entry || !object || array__push(&symbolizer->all_objects, object)) {
		object__delete(object);
		return NULL;
	}
	*entry = (struct object_entry){ dso, object };
	return hash_index__add_u64(&symbolizer->objects, (uintptr_t)dso, entry) ? NULL : entry;
}

struct object *symbolizer__object(struct symbolizer *symbolizer, const struct dso *dso)
{
	size_t slot = dso->index % ARRAY_SIZE(symbolizer->recent);
	const struct object_entry *entry = symbolizer->recent[slot];

	if (entry && entry->dso == dso)
		return entry->object;

	pthread_mutex_lock(&symbolizer->lock);
	entry = hash_index__find_u64(&symbolizer->objects, (uintptr_t)dso);
	entry = entry ?: add_object(symbolizer, dso);
	symbolizer->recent[slot] = entry;
	pthread_mutex_unlock(&symbolizer->lock);
	return entry ? entry->object : NULL;
}

/* Function 0 also stands for all of a program whose addresses were withheld. */
static struct prog_func func_of(const struct symbolizer *symbolizer, const struct dso *dso)
{
	const struct prog *prog =
		dso->prog_id ? perf_env__find_prog(symbolizer->context.env, dso->prog_id) : NULL;
	const void *addr;

	for (u32 i = 0; prog && (addr = prog__item(prog, PROG_JITED_KSYMS, i)); i++) {
		if (load_u64(addr, false) == dso->start)
			return prog__func(prog, i);
	}
	return (struct prog_func){ .prog = prog };
}

int symbolizer__name(struct symbolizer *symbolizer, struct code_addr at, struct place *place)
{
	struct object *object;
	struct prog_func func;

	*place = (struct place){
		.dso_name = at.dso ? at.dso->name : UNKNOWN_DSO,
		.dso_path = at.dso ? at.dso->label : UNKNOWN_DSO,
		.addr = at.addr,
	};
	if (!at.dso || (symbolizer->context.opts.kernel_only && at.dso->kind < DSO_KERNEL))
		return 0;

	if (at.dso->kind != DSO_KSYMBOL) {
		object = symbolizer__object(symbolizer, at.dso);
		return object ? object__name(object, at.addr, place) : -ENOMEM;
	}

	func = func_of(symbolizer, at.dso);
	place->symbol = bpf_sources__shown_symbol(symbolizer->bpf, at.dso->path);
	place->addr = place->offset = at.addr - at.dso->start;
	place->prog = func.prog;
	place->func = func.index;
	return place->symbol ? 0 : -ENOMEM;
}

bool symbolizer__shows_inlines(const struct symbolizer *symbolizer)
{
	return !symbolizer->context.opts.no_inline;
}

int symbolizer__inlines(struct symbolizer *symbolizer, const struct prog *prog,
			const struct inlines **inlines)
{
	return bpf_sources__inlines(symbolizer->bpf, prog, inlines);
}

int symbolizer__lines(struct symbolizer *symbolizer, struct code_addr at, struct source_line *lines,
		      int room)
{
	struct object *object;
	struct place place;
	int nr;

	if (!at.dso || room < 1)
		return 0;
	if (at.dso->kind == DSO_KSYMBOL) {
		struct prog_func func = func_of(symbolizer, at.dso);

		return func.addr ? bpf_sources__lines(symbolizer->bpf, func, at.addr, lines, room) :
				   0;
	}

	object = symbolizer__object(symbolizer, at.dso);
	nr = object ? object__lines(object, at.addr, lines, room) : -ENOMEM;
	if (nr <= 0 || lines[nr - 1].function)
		return nr;

	if (symbolizer__name(symbolizer, at, &place))
		return -ENOMEM;
	lines[nr - 1].function = place.symbol;
	return nr;
}

char *symbolizer__fetch_source(struct symbolizer *symbolizer, const struct dso *dso,
			       const char *path)
{
	struct object *object = dso->kind == DSO_KSYMBOL ? NULL :
							   symbolizer__object(symbolizer, dso);

	return object ? object__fetch_source(object, path) : NULL;
}

enum unnamed_cause symbolizer__why_unnamed(struct symbolizer *symbolizer, const struct dso *dso)
{
	struct object *object;

	if (dso->kind == DSO_KSYMBOL ||
	    (symbolizer->context.opts.kernel_only && dso->kind < DSO_KERNEL))
		return UNNAMED_NO_CAUSE;
	object = symbolizer__object(symbolizer, dso);
	return object ? object__why_unnamed(object) : UNNAMED_NO_CAUSE;
}
